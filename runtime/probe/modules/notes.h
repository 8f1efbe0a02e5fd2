// What the loaded modules tell of themselves; see <nexus/abi.h>. All of it takes the loader's lock.
#pragma once

#include <link.h>
#include <nexus/inline.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include "probe/modules/namespaces.h"
#include "wire/notes.h"

namespace nexus::probe {

// Calls visit(start, description) for each of a module's notes of that type that are Nexus's.
template <class Visit>
void for_each_note_of(const Module& module, uint32_t type, Visit visit) {
  for (const ElfW(Phdr) & notes : module.segments()) {
    // Tools that edit binaries may leave a note where nothing is loaded.
    if (notes.p_type == PT_NOTE && module.contains(module.bias() + notes.p_vaddr, notes.p_memsz))
      wire::for_each_note_in({reinterpret_cast<const char*>(module.bias() + notes.p_vaddr), notes.p_memsz},
                             type, visit);
  }
}

template <class Visit>
void for_each_note(uint32_t type, Visit visit) {
  for_each_module_anywhere([&](const Module& module) { for_each_note_of(module, type, visit); });
}

inline std::span<const char* const> arguments_of(const nexus_site& site) {
  size_t count = 0;
  while (site.arguments != nullptr && site.arguments[count] != nullptr) ++count;
  return {site.arguments, count};
}

// A library is listed while another thread still loads it. Until it is relocated, its pointers are null or lack the bias.
inline bool is_relocated(const nexus_site& site, uint64_t bias) {
  const auto is_ready = [bias](const void* pointer) {
    return pointer == nullptr || reinterpret_cast<uint64_t>(pointer) >= bias;
  };
  return site.name != nullptr && is_ready(site.name) && is_ready(site.symbol) &&
         is_ready(site.default_file) && is_ready(static_cast<const void*>(site.arguments)) &&
         std::ranges::all_of(arguments_of(site), is_ready);
}

// Every site that the plugin has made, whether or not it has been met. Those of the scope macros are in no table.
template <class Visit>
void for_each_site(Visit visit) {
  for_each_module_anywhere([&](const Module& module) {
    for_each_note_of(module, NEXUS_NOTE_SITES, [&](const char* note, std::string_view description) {
      const auto [first, end] = wire::bounds_of_sites(reinterpret_cast<uint64_t>(note), description);
      for (auto* site = reinterpret_cast<nexus_inline_site*>(first);
           site < reinterpret_cast<nexus_inline_site*>(end); ++site) {
        if (is_relocated(site->site, module.bias())) visit(site->site);
      }
    });
  });
}

}  // namespace nexus::probe
