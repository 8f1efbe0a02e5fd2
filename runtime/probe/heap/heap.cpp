#include "probe/heap/heap.h"

#include <cstdlib>
#include <cstring>

#include "probe/core/lock.h"
#include "probe/core/notes.h"
#include "probe/core/process_lock.h"
#include "probe/core/startup.h"
#include "probe/heap/allocations.h"
#include "probe/heap/install.h"

namespace nexus::probe {
namespace {

// The value that the site's own arguments give it, or nothing.
std::string_view memory_of(const nexus_site& site) {
  constexpr std::string_view kKey = "memory=";
  for (const char* const* argument = site.arguments; argument != nullptr && *argument != nullptr;
       ++argument) {
    if (std::string_view(*argument).starts_with(kKey)) return *argument + kKey.size();
  }
  return {};
}

// Any other program starts nothing before its first call.
bool mentions_memory() {
  const char* text = secure_getenv("NEXUS_OPTIONS");
  bool is_mentioned = text != nullptr && std::strstr(text, "memory") != nullptr;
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

}  // namespace

void hook_heap_if_asked() {
  if (!mentions_memory()) return;
  const SettingUp setting_up;
  if (start_process() && wants_memory()) install_heap_hooks();
}

void watch_heap_for(Function& function) {
  if (function.heap == nullptr) return;
  const bool is_hooked = install_heap_hooks();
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

bool open_heap_window() {
  if (!install_heap_hooks()) return false;
  const ProcessLock locked;
  process().heap_windows.fetch_add(1);
  heap_window.generation = 0;
  start_heap_file(heap_window, false);
  return true;
}

void close_heap_window() { process().heap_windows.fetch_sub(1); }

}  // namespace nexus::probe
