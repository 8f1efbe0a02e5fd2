#include "probe/heap/install.h"

#include <utility>

#include "probe/core/lock.h"
#include "probe/core/messages.h"
#include "probe/heap/events.h"
#include "probe/heap/requests.h"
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

// Empty if there is none.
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

}  // namespace

bool install_heap_hooks(Moment moment) {
  // The loader's lock comes first, and a fork waits for the second.
  if (hooks.load() == Hooks::Untried) {
    with_loaders_lock([&](uint64_t loads) {
      const ProcessLock locked;
      if (hooks.load() == Hooks::Untried)
        hooks.store(try_to_install(moment, loads) ? Hooks::Installed : Hooks::Impossible);
    });
  }
  return heap_is_hooked();
}

bool heap_is_hooked() { return hooks.load() == Hooks::Installed; }

void say_why_heap_is_unseen() {
  static constinit std::atomic<bool> was_said{false};
  if (!was_said.exchange(true)) say({"memory is not recorded: ", obstacle.view()});
}

}  // namespace nexus::probe
