#include "probe/heap/heap.h"

#include <utility>

#include "probe/core/demand.h"
#include "probe/core/lock.h"
#include "probe/core/messages.h"
#include "probe/core/startup.h"
#include "probe/heap/allocations.h"
#include "probe/heap/events.h"
#include "probe/heap/module_hooks.h"
#include "probe/heap/rates.h"
#include "probe/modules/notes.h"
#include "probe/system/libc.h"

namespace nexus::probe {
namespace {

enum class Hooks : uint8_t { Untried, Installed, Impossible };
constinit std::atomic<Hooks> hooks{Hooks::Untried};
constinit base::Message obstacle;

void describe(base::Message& line, const HookFailure& failure) {
  line << failure.function << " cannot be hooked: "
       << (failure.error == ENOEXEC ? "no jump fits into its code" : libc::describe_error(failure.error));
}

// Why the allocator cannot be hooked, or nothing.
std::string_view find_obstacle(const Namespace& space) {
  const Module allocator = space.first_to_define("malloc");
  if (valgrind::is_running()) return "valgrind has replaced the allocator";
  if (allocator.find("__interceptor_malloc") != nullptr) return "a sanitizer has replaced the allocator";
  if (allocator.path()[0] == '\0') return "the allocator is linked statically; link it as a shared library";
  for (const char* name : {"malloc", "free"}) {
    const Elf64_Sym* const symbol = space.first_to_define(name).find(name);
    if (symbol == nullptr || ELF64_ST_TYPE(symbol->st_info) != STT_FUNC)
      return "the allocator's malloc or free is an indirect function";
  }
  return sampled_blocks.open() ? "" : "there is no address space left; raise ulimit -v";
}

constinit uint64_t loads_seen = 0;

void hook_new_modules(const LoaderList& list, uint64_t loads) {
  const link_map* map = list.r_map;
  if (map == nullptr || loads == loads_seen) return;
  const SettingUp setting_up;
  while (map->l_next != nullptr) map = map->l_next;
  for (uint64_t left = loads - std::exchange(loads_seen, loads); left != 0 && map != nullptr;
       --left, map = map->l_prev) {
    const std::optional<Module> module = module_of(*map);
    if (!module || module->is_relocated()) continue;
    const HookFailure failure = hook_module(Namespace(list), *module, Moment::ModuleLoads);
    if (failure.error == 0 || hooks_are_idle()) continue;
    base::Message line;
    describe(line, failure);
    say({"some memory of ", module->path(), " is not recorded: ", line.view()});
  }
}

constinit void* (*loaders_calloc)(size_t, size_t) = nullptr;

// The loader calls calloc for the versions of new modules, once all are mapped and before it relocates any. A wrapper around
// dlopen would change its search path, and miss the constructors.
void* calloc_for_loader(size_t count, size_t size) {
  for (const LoaderList* list = first_loader_list(); list != nullptr; list = list->next()) {
    if (list->r_state == r_debug::RT_ADD)
      with_loaders_lock([&](uint64_t loads) { hook_new_modules(*list, loads); });
  }
  return loaders_calloc(count, size);
}

// Since glibc 2.32 the loader keeps the allocator's addresses among its read-only data.
void follow_loader(const Namespace& space, uint64_t loads) {
  const Module allocator = space.first_to_define("calloc");
  const Module loader = space.first_to_define(Module::kSymbolOfLoader);
  if (allocator == Module()) return;
  const uint64_t function = allocator.address_of(*allocator.find("calloc"));
  loads_seen = loads;
  loaders_calloc = reinterpret_cast<decltype(loaders_calloc)>(function);
  for (uint64_t& word : loader.relocated_constants()) {
    if (word == function) (void)loader.write(word, reinterpret_cast<uint64_t>(calloc_for_loader));
  }
}

HookFailure hook_all(Moment moment) {
  HookFailure failure;
  for_each_namespace([&](const Namespace& space) {
    const Moment its_moment = space.is_own() ? moment : Moment::CodeRuns;
    space.for_each([&](const Module& module) {
      if (failure.error == 0) failure = hook_module(space, module, its_moment);
      return false;
    });
    if (failure.error == 0 && space == Namespace::of_program()) failure = hook_cxx_library(space, its_moment);
  });
  return failure;
}

bool try_to_install(Moment moment, uint64_t loads) {
  const Namespace space = Namespace::of_program();
  obstacle << find_obstacle(space);
  if (!obstacle.view().empty()) return false;
  follow_loader(space, loads);
  const HookFailure failure = hook_all(moment);
  if (failure.error == 0) return true;
  describe(obstacle, failure);
  if (moment == Moment::CodeRuns)
    obstacle << "; link the program with the runtime, and start it with NEXUS_OPTIONS=memory=on";
  return false;
}

// Hooks the allocators of every namespace, and those that are loaded later, for good. Returns whether the hooks are in place.
bool install_heap_hooks(Moment moment) {
  // The loader's lock comes first, and a fork waits for the second.
  if (hooks.load() == Hooks::Untried) {
    with_loaders_lock([&](uint64_t loads) {
      const ProcessLock locked;
      if (hooks.load() == Hooks::Untried)
        hooks.store(try_to_install(moment, loads) ? Hooks::Installed : Hooks::Impossible);
    });
  }
  return hooks.load() == Hooks::Installed;
}

// The value that the site's own arguments give it, or nothing.
std::string_view memory_of(const nexus_site& site) {
  constexpr std::string_view kKey = "memory=";
  for (const std::string_view argument : arguments_of(site)) {
    if (argument.starts_with(kKey)) return base::drop(argument, kKey.size());
  }
  return {};
}

// A program that mentions neither starts nothing before its first call.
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
  static constinit std::atomic<bool> was_said{false};
  if (!was_said.exchange(true)) say({"memory is not recorded: ", obstacle.view()});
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
  shared().demand.sees_allocations.store(static_cast<uint32_t>(hooks.load() == Hooks::Installed));
}

}  // namespace nexus::probe
