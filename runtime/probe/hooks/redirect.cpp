#include "probe/hooks/redirect.h"

#include <sys/auxv.h>

#include <algorithm>
#include <bitset>
#include <cstring>

#include "probe/core/program.h"
#include "probe/modules/module.h"

namespace nexus::probe {
namespace {

uint64_t word_of(const void* pointer) { return reinterpret_cast<uint64_t>(pointer); }

// The loader takes the value of the symbol, in each of its versions, for whatever it binds from now on. Returns false
// if that could not be changed.
bool redirect_definition(const Module& module, uint64_t value, const Redirection& redirection) {
  *redirection.original = reinterpret_cast<void*>(module.bias() + value);
  bool is_done = true;
  for (Elf64_Sym* symbol = module.find(redirection.symbol); symbol != nullptr;
       symbol = module.find(redirection.symbol, symbol)) {
    if (symbol->st_value == value)
      is_done &= module.write(symbol->st_value, word_of(redirection.hook) - module.bias()) == 0;
  }
  return is_done;
}

// A hash set of the originals' addresses, which rules out most words without comparing them to each.
using AddressFilter = std::bitset<4096>;
size_t place_of(uint64_t address) { return address / 16 % AddressFilter().size(); }

bool redirect_slots(const Module& module, std::span<const Redirection> redirections,
                    const AddressFilter& known) {
  bool is_done = true;
  module.for_each_slot([&](uint64_t& slot, const char* symbol) {
    if (slot == 0 || !known[place_of(slot)]) return;
    for (const Redirection& each : redirections) {
      if (slot == word_of(*each.original) && std::strcmp(symbol, each.symbol) == 0)
        is_done &= module.write(slot, word_of(each.hook)) == 0;
    }
  });
  return is_done;
}

// The loader lets _dl_find_object find a module once it has relocated and protected it.
bool is_complete(const Module& module) {
  FoundObject found;
  return is_lasting_address(word_of(module.dynamic())) ||
         (program.find_object != nullptr && program.find_object(module.dynamic(), &found) == 0);
}

}  // namespace

bool redirect_functions(std::span<const Redirection> redirections, Loader loader) {
  const auto is_found = [](const Redirection& each) { return *each.original != nullptr; };
  AddressFilter known;
  bool is_whole = true;
  bool is_program = true;
  for_each_module([&](const Module& module) {
    // The kernel's module has functions with libc's names, and the loader binds nothing to them.
    if (module.contains(getauxval(AT_SYSINFO_EHDR))) return false;
    for (const Redirection& each : redirections) {
      const Elf64_Sym* symbol = !is_found(each) ? module.find_default(each.symbol) : nullptr;
      // A weak function in the module of the hooks only passes its calls on.
      if (symbol == nullptr || ELF64_ST_TYPE(symbol->st_info) != STT_FUNC ||
          module.contains(word_of(each.hook)))
        continue;
      // The program calls its own definition, such as a sanitizer's, directly.
      is_whole &= !is_program;
      is_whole &= redirect_definition(module, symbol->st_value, each);
      known[place_of(word_of(*each.original))] = true;
    }
    is_program = false;
    return std::ranges::all_of(redirections, is_found);
  });
  for_each_module([&](const Module& module) {
    is_whole &=
        (loader == Loader::IsIdle || is_complete(module)) && redirect_slots(module, redirections, known);
    return false;
  });
  return is_whole && std::ranges::any_of(redirections, is_found);
}

}  // namespace nexus::probe
