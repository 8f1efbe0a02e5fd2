// Reads the ELF notes in which loaded modules list their sites and globs; see <nexus/abi.h>. All of it takes the loader's lock.
#pragma once

#include <nexus/inline.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>

#include "probe/modules/namespaces.h"
#include "wire/notes.h"

namespace nexus::probe {

// Calls visit(module, start, description) for each of Nexus's notes of that type, in every namespace.
template <class Visit>
void for_each_note(uint32_t type, Visit visit) {
  const auto visit_module = [&](const Module& module) {
    for (const Elf64_Phdr& notes : module.segments()) {
      const uint64_t start = module.bias() + notes.p_vaddr;
      // Tools that edit binaries may leave a note where nothing is loaded.
      if (notes.p_type != PT_NOTE || !module.contains(start, notes.p_memsz)) continue;
      wire::for_each_note_in({reinterpret_cast<const char*>(start), notes.p_memsz}, type,
                             [&](const char* note, std::string_view text) { visit(module, note, text); });
    }
    return false;
  };
  for_each_namespace([&](const Namespace& space) { space.for_each(visit_module); });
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
// A site of another ABI may have another size, so it ends its table.
template <class Visit>
void for_each_site(Visit visit) {
  for_each_note(NEXUS_NOTE_SITES, [&](const Module& module, const char* note, std::string_view description) {
    const auto [first, end] = wire::bounds_of_sites(reinterpret_cast<uint64_t>(note), description);
    for (auto* site = reinterpret_cast<nexus_inline_site*>(first);
         site < reinterpret_cast<nexus_inline_site*>(end) && site->site.version == NEXUS_ABI_VERSION;
         ++site) {
      if (is_relocated(site->site, module.bias())) visit(site->site);
    }
  });
}

}  // namespace nexus::probe
