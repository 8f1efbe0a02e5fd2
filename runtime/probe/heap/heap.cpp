#include "probe/heap/heap.h"

#include "probe/core/demand.h"
#include "probe/core/lock.h"
#include "probe/core/startup.h"
#include "probe/heap/allocations.h"
#include "probe/heap/install.h"
#include "probe/heap/requests.h"
#include "probe/modules/notes.h"

namespace nexus::probe {
namespace {

// The value that the site's own arguments give it, or nothing.
std::string_view memory_of(const nexus_site& site) {
  constexpr std::string_view kKey = "memory=";
  for (const std::string_view argument : arguments_of(site)) {
    if (argument.starts_with(kKey)) return base::drop(argument, kKey.size());
  }
  return {};
}

// Any other program starts nothing before its first call.
bool mentions_memory_or_listen() {
  bool is_mentioned = options_mention("memory") || options_mention("listen");
  for_each_site([&](const nexus_site& site) { is_mentioned |= !memory_of(site).empty(); });
  return is_mentioned;
}

bool wants_memory() {
  bool is_wanted = process_settings().profile && process_settings().memory.is_on;
  for_each_site([&](const nexus_site& site) {
    if (is_wanted || site.default_file == nullptr) return;
    options::Settings own;
    base::Message ignored;
    own.set("memory", memory_of(site), options::Reach::Attribute, ignored);
    environment().apply(own, site.name);
    is_wanted = own.profile && own.memory.is_on;
  });
  return is_wanted;
}

bool require_hooks(Moment moment) {
  always_sees_allocations.store(true);
  if (install_heap_hooks(moment)) return true;
  say_why_heap_is_unseen();
  return false;
}

}  // namespace

constinit std::atomic<bool> always_sees_allocations{false};

void hook_heap_if_asked() {
  if (!mentions_memory_or_listen()) return;
  const SettingUp setting_up;
  if (!start_process()) return;
  const bool follows_heap = program.setup.listen.follows_heap != 0;
  if (follows_heap) served_heap.interval = process_settings().memory.interval;
  const Moment moment = was_loaded_with_program() ? Moment::ProgramStarts : Moment::CodeRuns;
  if (follows_heap || wants_memory()) {
    require_hooks(moment);
  } else if (listens()) {
    install_heap_hooks(moment);
  }
}

void watch_heap_for(Function& function) {
  if (function.heap == nullptr) return;
  const bool is_hooked = require_hooks(Moment::CodeRuns);
  const ProcessLock locked;
  if (function.published_in == program.generation) return;
  if (!is_hooked) {
    function.info.memory = 0;
    return;
  }
  // Only the scope around a whole program has no file of its own.
  if (function.file.empty() && function.info.all_threads != 0) whole_program_function.store(&function);
  start_heap_file(*function.heap, function.info.all_threads != 0);
}

void offer_allocations() {
  if (program.setup.listen.follows_heap != 0) restart_served_heap();
  shared().demand.sees_allocations.store(static_cast<uint32_t>(heap_is_hooked()));
}

}  // namespace nexus::probe
