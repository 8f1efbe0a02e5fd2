#include "probe/heap/install.h"

#include <cstring>
#include <optional>

#include "probe/core/libc.h"
#include "probe/core/messages.h"
#include "probe/core/module.h"
#include "probe/core/process_lock.h"
#include "probe/heap/events.h"
#include "probe/heap/hooks.h"

namespace nexus::probe {
namespace {

// How often to wait a millisecond for another thread's dlopen.
constexpr int kMostRounds = 100;

enum class Hooks : uint8_t { Unplanned, Planned, Installed, Impossible };
constinit std::atomic<Hooks> hooks{Hooks::Unplanned};

struct Target {
  Hook hook;  // with the one of its two functions that is used, or null
  Module module;
  Elf64_Sym* symbol;
  uint64_t address;
};
constinit Target targets[kHookCount]{};
constexpr Target& malloc_target = targets[0];
constexpr Target& free_target = targets[1];

constinit std::string_view obstacle[2];

void give_up(std::string_view why, std::string_view detail = {}) {
  obstacle[0] = why;
  obstacle[1] = detail;
  hooks.store(Hooks::Impossible);
}

bool is_libc(const Module& module) { return module.find("gnu_get_libc_version") != nullptr; }

// Modules up to libc can never be unloaded. Returns the program.
Module find_definitions() {
  std::ranges::transform(all_hooks(), targets, [](const Hook& hook) { return Target{hook, {}, nullptr, 0}; });
  std::optional<Module> first;
  for_each_module([&](const Module& module) {
    if (!first) first = module;
    for (Target& target : targets) {
      if (target.symbol != nullptr) continue;
      target.symbol = module.find(target.hook.symbol);
      target.module = module;
    }
    return is_libc(module);
  });
  return first.value_or(Module());
}

// A program that replaces one form of an operator expects the library's others to call it.
bool has_only_standard(Hook::Kind kind) {
  return std::ranges::all_of(targets, [&](const Target& target) {
    const std::string_view library = target.module.soname();
    return target.hook.kind != kind ||
           (target.symbol != nullptr && (library.starts_with("libstdc++.") || library.starts_with("libc++")));
  });
}

// An operator that is neither the allocator's nor the C++ library's is seen when it calls malloc or free.
void choose_hook(Target& target) {
  Hook& hook = target.hook;
  const bool is_operator = hook.kind == Hook::Kind::New || hook.kind == Hook::Kind::Delete;
  if (is_operator && target.module != malloc_target.module)
    hook.hook = has_only_standard(hook.kind) ? hook.direct_hook : nullptr;
  if (target.symbol == nullptr || ELF64_ST_TYPE(target.symbol->st_info) != STT_FUNC) hook.hook = nullptr;
  if (hook.hook == nullptr) return;
  target.address = target.module.bias() + target.symbol->st_value;
  *hook.original = reinterpret_cast<void*>(target.address);
}

// Other allocators than libc's build some of their functions on others, and must not be counted twice.
bool keeps_original(const Module& module, const Target& target) {
  return module == malloc_target.module && !is_libc(module) &&
         (target.hook.kind == Hook::Kind::Allocates || target.hook.kind == Hook::Kind::New);
}

void write(const Module& module, uint64_t& word, uint64_t value) {
  const int error = hooks.load() != Hooks::Impossible ? module.write(word, value) : 0;
  if (error != 0)
    give_up("the tables of the program's libraries cannot be written: ", libc::describe_error(error));
}

void plan_hooks() {
  const Module main_module = find_definitions();
  const Module& allocator = malloc_target.module;
  if (valgrind::is_running()) return give_up("valgrind has replaced the allocator");
  if (malloc_target.symbol != nullptr && allocator.find("__interceptor_malloc") != nullptr)
    return give_up("a sanitizer has replaced the allocator");
  if (malloc_target.symbol == nullptr || allocator == main_module)
    return give_up("the allocator is linked statically; link it as a shared library");
  for (const Target* target : {&malloc_target, &free_target}) {
    if (target->symbol == nullptr || ELF64_ST_TYPE(target->symbol->st_info) != STT_FUNC)
      return give_up("the allocator has an indirect function for ", target->hook.symbol);
  }
  if (!sampled_blocks.open()) return give_up("there is no address space left; raise ulimit -v");

  for (Target& target : targets) choose_hook(target);
  hooks.store(Hooks::Planned);
  // Calls that are bound lazily would find the hooks from here on.
  allocator.for_each_slot([&](uint64_t& slot, std::string_view symbol) {
    for (const Target& target : targets) {
      if (target.address != 0 && symbol == target.hook.symbol && keeps_original(allocator, target))
        write(allocator, slot, target.address);
    }
  });
  for (const Target& target : targets) {
    if (target.address == 0) continue;
    write(target.module, target.symbol->st_value,
          reinterpret_cast<uint64_t>(target.hook.hook) - target.module.bias());
  }
}

// Returns false if another thread seems to be relocating the module. It could protect a page in the midst of a write.
bool redirect(const Module& module, bool is_patient) {
  bool is_done = true;
  module.for_each_slot([&](uint64_t& slot, const char* symbol) {
    const uint64_t address = __atomic_load_n(&slot, __ATOMIC_RELAXED);
    for (const Target& target : targets) {
      if (address != target.address || address == 0 || std::strcmp(symbol, target.hook.symbol) != 0 ||
          keeps_original(module, target)) {
        continue;
      }
      if (is_patient && module.awaits_protection(slot)) {
        is_done = false;
      } else {
        write(module, slot, reinterpret_cast<uint64_t>(target.hook.hook));
      }
    }
  });
  return is_done;
}

void try_to_install(bool is_patient) {
  // The loader's lock comes first, and a fork waits for the second.
  for_each_module([&](const Module&) {
    const ProcessLock locked;
    if (hooks.load() == Hooks::Unplanned) plan_hooks();
    if (hooks.load() != Hooks::Planned) return true;
    bool is_done = true;
    for_each_module([&](const Module& module) {
      is_done &= redirect(module, is_patient);
      return false;
    });
    if (is_done && hooks.load() == Hooks::Planned) hooks.store(Hooks::Installed);
    return true;
  });
}

}  // namespace

bool install_heap_hooks() {
  for (int round = 0; hooks.load() < Hooks::Installed; ++round) {
    const timespec pause = sys::to_timespec(sys::kMillisecond);
    if (round != 0) sys::call(SYS_nanosleep, &pause, 0);
    try_to_install(round < kMostRounds);
  }
  return heap_is_hooked();
}

bool heap_is_hooked() { return hooks.load() == Hooks::Installed; }

void say_why_heap_is_unseen() {
  static constinit std::atomic<bool> was_said{false};
  if (!was_said.exchange(true)) say({"memory is not recorded: ", obstacle[0], obstacle[1]});
}

}  // namespace nexus::probe
