#include "probe/heap/module_hooks.h"

#include <algorithm>
#include <cerrno>

#include "probe/heap/general_hooks.h"
#include "probe/heap/hooks.h"
#include "probe/heap/stored_words.h"
#include "probe/modules/detour.h"

namespace nexus::probe {
namespace {

struct Target {
  Elf64_Sym* symbol;
  uint64_t function;
  void* hook;
  bool allocates;
};
// The caller may be on a small stack.
constinit Definition definitions[kMostDefinitions]{};
constinit Target target_space[kMostDefinitions]{};

// The hooked functions of one module.
class Targets {
 public:
  Targets(const Namespace& space, const Module& module, Moment moment)
      : space_(space), module_(module), moment_(moment) {}

  // Two names of one function keep one address.
  bool add_as_alias(const Definition& definition) {
    const Target* const same = find(module_.address_of(*definition.symbol));
    if (same != nullptr) add(definition, same->hook);
    return same != nullptr;
  }

  void add_quick(const Definition& definition, const QuickHook& quick) {
    *quick.original = reinterpret_cast<void*>(module_.address_of(*definition.symbol));
    add_new(definition, quick.hook, *quick.original);
  }

  // For an operator of the C++ library. It gets no detour: where no call is shortened, it is seen as it calls malloc or free.
  void add_direct(const Definition& definition, const QuickHook& quick) {
    *quick.original = reinterpret_cast<void*>(module_.address_of(*definition.symbol));
    add(definition, quick.direct_hook);
  }

  void add_general(const Definition& definition) {
    GeneralHook* const hook = take_general_hook(module_, definition);
    if (hook == nullptr) return check(ENOMEM, *definition.symbol);
    if (moment_ == Moment::ModuleLoads) hook->lasts_while = module_.dynamic();
    add_new(definition, hook->entry(), hook->original);
  }

  // Returns the first failure of all.
  HookFailure put_in_place(const Module& allocator) {
    if (count_ == 0) return failure_;
    if (moment_ == Moment::CodeRuns) {
      if (is_initial(module_)) shorten_calls(allocator);
      return failure_;
    }
    if (moment_ == Moment::ProgramStarts && !is_libc(allocator)) keep_originals(allocator);
    for (const Target& target : all())
      write(module_, target.symbol->st_value, reinterpret_cast<uint64_t>(target.hook) - module_.bias(),
            target);
    if (moment_ == Moment::ProgramStarts) replace_addresses(allocator);
    return failure_;
  }

 private:
  // Other allocators than libc's build some of their functions on others, which their quick hooks would count again. So the
  // allocator's own calls, lazy ones too, are bound to the functions themselves.
  void keep_originals(const Module& allocator) {
    allocator.for_each_slot([&](uint64_t& slot, std::string_view symbol) {
      const Target* const target = find(symbol);
      if (target != nullptr && target->allocates) write(allocator, slot, target->function, *target);
    });
  }

  // Calls that go straight to a hook save the detour's jumps, and no code can see the words that they go through.
  void shorten_calls(const Module& allocator) {
    for_each_initial_module([&](const Module& user) {
      if (user == allocator && !is_libc(user)) return;
      user.for_each_call_slot([&](uint64_t& slot, std::string_view symbol) {
        const Target* const target = find(slot) != nullptr || user.contains(slot) ? find(symbol) : nullptr;
        if (target != nullptr) write(user, slot, reinterpret_cast<uint64_t>(target->hook), *target);
      });
    });
  }

  void replace_addresses(const Module& allocator) {
    const Module runtime = own_module();
    space_.for_each([&](const Module& user) {
      const bool keeps_originals = user == allocator && !is_libc(user);
      user.for_each_slot([&](uint64_t& slot, const char* symbol) {
        const Target* const target = find(slot) != nullptr ? find(symbol) : nullptr;
        if (target != nullptr && slot == target->function && !(keeps_originals && target->allocates))
          write(user, slot, reinterpret_cast<uint64_t>(target->hook), *target);
      });
      const auto replace_copy = [&](uint64_t& word) {
        if (const Target* target = find(word))
          write(user, word, reinterpret_cast<uint64_t>(target->hook), *target);
      };
      if (!keeps_originals && user != runtime && !user.is_loader())
        for_each_variable_word(user, replace_copy);
      if (user.path()[0] == '\0') for_each_word_of_first_heap(user, replace_copy);
      return false;
    });
  }

  void add_new(const Definition& definition, void* hook, void*& original) {
    add(definition, hook);
    if (moment_ == Moment::CodeRuns)
      check(detour(all().back().function, definition.symbol->st_size, hook, original), *definition.symbol);
  }

  [[nodiscard]] const Target* find(uint64_t function) const {
    if (function < lowest_ || function > highest_) return nullptr;
    const auto found = std::ranges::find(all(), function, &Target::function);
    return found != all().end() ? &*found : nullptr;
  }

  [[nodiscard]] std::span<const Target> all() const { return {target_space, count_}; }

  void add(const Definition& definition, void* hook) {
    const Outcome outcome = definition.usage.outcome;
    target_space[count_++] = {definition.symbol, module_.address_of(*definition.symbol), hook,
                              outcome != Outcome::Frees && outcome != Outcome::FreesHeap};
    lowest_ = std::min(lowest_, all().back().function);
    highest_ = std::max(highest_, all().back().function);
  }

  [[nodiscard]] const Target* find(std::string_view symbol) const {
    const auto found =
        std::ranges::find(all(), symbol, [&](const Target& each) { return module_.name_of(*each.symbol); });
    return found != all().end() ? &*found : nullptr;
  }

  void write(const Module& owner, uint64_t& word, uint64_t value, const Target& target) {
    if (failure_.error == 0) check(owner.write(word, value), *target.symbol);
  }

  void check(int error, const Elf64_Sym& symbol) {
    if (failure_.error == 0 && error != 0) failure_ = {error, module_.name_of(symbol)};
  }

  const Namespace& space_;
  const Module& module_;
  Moment moment_;
  size_t count_ = 0;
  uint64_t lowest_ = UINT64_MAX;
  uint64_t highest_ = 0;
  HookFailure failure_;
};

// A program that replaces one form of an operator expects the library's others to call it.
bool has_only_standard_operators(const Namespace& space, Outcome outcome) {
  return std::ranges::all_of(operator_functions(), [&](const AllocatorFunction& each) {
    if (each.usage.outcome != outcome) return true;
    const std::string_view library = space.first_to_define(each.name).soname();
    return library.starts_with("libstdc++.") || library.starts_with("libc++");
  });
}

// A direct hook does an operator's work with the allocator's own functions, which must all be there, and be one allocator's.
// The C++ library takes aligned blocks from either of two.
bool may_be_direct(const Namespace& space, std::string_view symbol) {
  const auto is_allocators = [&](const char* name) {
    const std::optional<QuickHook> quick = find_quick_hook(name);
    return quick && *quick->original != nullptr &&
           space.first_to_define(name) == space.first_to_define("malloc");
  };
  const bool is_aligned = symbol.find("align_val_t") != std::string_view::npos;
  return is_allocators("malloc") && is_allocators("free") &&
         (!is_aligned || (is_allocators("posix_memalign") && is_allocators("aligned_alloc")));
}

}  // namespace

HookFailure hook_module(const Namespace& space, const Module& module, Moment moment) {
  const std::span found(definitions, find_allocator_functions(module, definitions));
  if (found.empty()) return {};
  if (moment == Moment::ModuleLoads) sweep_general_hooks();
  // dl_iterate_phdr can crash at a module that has no place for its thread-local storage yet, so no other is looked at.
  const Module allocator = moment != Moment::ModuleLoads ? space.first_to_define("malloc") : Module();
  const auto may_be_quick = [&](std::string_view name) {
    // Any other module's functions may call the allocator's hooks.
    if (moment == Moment::ProgramStarts) return module == allocator || is_libc(module);
    // A detour also catches the calls within the allocator.
    return moment == Moment::CodeRuns && module == allocator && space == Namespace::of_program() &&
           (name == "free" || (name == "malloc" && is_libc(module)));
  };
  Targets targets(space, module, moment);
  for (const Definition& definition : found) {
    const std::string_view name = module.name_of(*definition.symbol);
    // A library that is opened later may come first in its own search, as with RTLD_DEEPBIND.
    const bool is_used = moment == Moment::ModuleLoads || space.first_to_define(name) == module;
    const bool is_bound = !module.contains(module.address_of(*definition.symbol));
    if (!is_used || is_bound || targets.add_as_alias(definition)) {
      continue;
    }
    const std::optional<QuickHook> quick = may_be_quick(name) ? find_quick_hook(name) : std::nullopt;
    quick ? targets.add_quick(definition, *quick) : targets.add_general(definition);
  }
  return targets.put_in_place(allocator);
}

HookFailure hook_cxx_library(const Namespace& space, Moment moment) {
  const bool hooks_new = has_only_standard_operators(space, Outcome::Block);
  const bool hooks_delete = has_only_standard_operators(space, Outcome::Frees);
  HookFailure failure;
  space.for_each([&](const Module& module) {
    Targets targets(space, module, moment);
    for (const AllocatorFunction& function : operator_functions()) {
      const Definition definition{module.find(function.name), function.usage};
      if (definition.symbol == nullptr ||
          !(function.usage.outcome == Outcome::Frees ? hooks_delete : hooks_new) ||
          space.first_to_define(function.name) != module || targets.add_as_alias(definition)) {
        continue;
      }
      const std::optional<QuickHook> quick =
          may_be_direct(space, function.name) ? find_quick_hook(function.name) : std::nullopt;
      if (quick) targets.add_direct(definition, *quick);
      if (!quick && moment == Moment::ProgramStarts) targets.add_general(definition);
    }
    failure = targets.put_in_place(space.first_to_define("malloc"));
    return failure.error != 0;
  });
  return failure;
}

}  // namespace nexus::probe
