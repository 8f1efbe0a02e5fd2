// What the loaded modules tell of themselves; see <nexus/abi.h>. All of it takes the loader's lock.
#pragma once

#include <link.h>
#include <nexus/inline.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include "wire/notes.h"

namespace nexus::probe {

// Calls visit(bias, segments) for each module, none of which can be unloaded meanwhile.
template <class Visit>
void for_each_loaded(Visit visit) {
  dl_iterate_phdr(
      [](dl_phdr_info* module, size_t, void* visitor) {
        (*static_cast<Visit*>(visitor))(module->dlpi_addr, std::span(module->dlpi_phdr, module->dlpi_phnum));
        return 0;
      },
      &visit);
}

using Segments = std::span<const ElfW(Phdr)>;

// `start` is without the module's bias.
inline bool is_loaded(Segments segments, uint64_t start, uint64_t size, uint32_t flags = PF_R) {
  return std::ranges::any_of(segments, [&](const ElfW(Phdr) & each) {
    return each.p_type == PT_LOAD && (each.p_flags & flags) == flags && each.p_vaddr <= start &&
           start - each.p_vaddr <= each.p_memsz && size <= each.p_memsz - (start - each.p_vaddr);
  });
}

// Calls visit(start, description) for each of a module's notes of that type that are Nexus's.
template <class Visit>
void for_each_note_of(uint64_t bias, Segments segments, uint32_t type, Visit visit) {
  for (const ElfW(Phdr) & notes : segments) {
    // Tools that edit binaries may leave a note where nothing is loaded.
    if (notes.p_type == PT_NOTE && is_loaded(segments, notes.p_vaddr, notes.p_memsz))
      wire::for_each_note_in({reinterpret_cast<const char*>(bias + notes.p_vaddr), notes.p_memsz}, type,
                             visit);
  }
}

template <class Visit>
void for_each_note(uint32_t type, Visit visit) {
  for_each_loaded([&](uint64_t bias, Segments segments) { for_each_note_of(bias, segments, type, visit); });
}

// A library is listed while another thread still loads it. Until it is relocated, its pointers are null or lack the bias.
inline bool is_relocated(const nexus_site& site, uint64_t bias) {
  const auto is_ready = [bias](const void* pointer) {
    return pointer == nullptr || reinterpret_cast<uint64_t>(pointer) >= bias;
  };
  if (site.name == nullptr || !is_ready(site.name) || !is_ready(site.symbol) ||
      !is_ready(site.default_file) || !is_ready(static_cast<const void*>(site.arguments))) {
    return false;
  }
  for (const char* const* argument = site.arguments; argument != nullptr && *argument != nullptr;
       ++argument) {
    if (!is_ready(*argument)) return false;
  }
  return true;
}

// Every site that the plugin has made, whether or not it has been met. Those of the scope macros are in no table.
template <class Visit>
void for_each_site(Visit visit) {
  for_each_loaded([&](uint64_t bias, Segments segments) {
    for_each_note_of(bias, segments, NEXUS_NOTE_SITES, [&](const char* note, std::string_view description) {
      const auto [first, end] = wire::bounds_of_sites(reinterpret_cast<uint64_t>(note), description);
      for (auto* site = reinterpret_cast<nexus_inline_site*>(first);
           site < reinterpret_cast<nexus_inline_site*>(end); ++site) {
        if (is_relocated(site->site, bias)) visit(site->site);
      }
    });
  });
}

}  // namespace nexus::probe
