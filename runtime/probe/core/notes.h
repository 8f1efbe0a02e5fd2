// What the loaded modules tell of themselves; see <nexus/abi.h>. All of it takes the loader's lock.
#pragma once

#include <link.h>
#include <nexus/inline.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

namespace nexus::probe {

constexpr size_t padded_in_note(size_t size) { return (size + 3) & ~size_t{3}; }

// Calls visit(start, description) for each of Nexus's notes of that type.
template <class Visit>
void for_each_note(uint32_t type, Visit visit) {
  auto visit_segment = [&](std::string_view rest) {
    for (ElfW(Nhdr) note{}; rest.size() >= sizeof note;) {
      std::memcpy(&note, rest.data(), sizeof note);
      const size_t description = sizeof note + padded_in_note(note.n_namesz);
      const size_t size = description + padded_in_note(note.n_descsz);
      if (size > rest.size()) return;
      const std::string_view owner(rest.data() + sizeof note, note.n_namesz);
      if (note.n_type == type && owner == std::string_view(NEXUS_NOTE_OWNER, sizeof NEXUS_NOTE_OWNER))
        visit(rest.data(), std::string_view(rest.data() + description, note.n_descsz));
      rest.remove_prefix(size);
    }
  };
  dl_iterate_phdr(
      [](dl_phdr_info* module, size_t, void* visitor) {
        const std::span segments(module->dlpi_phdr, module->dlpi_phnum);
        for (const ElfW(Phdr) & notes : segments) {
          // Tools that edit binaries may leave a note where nothing is loaded.
          const auto holds_notes = [&](const ElfW(Phdr) & loaded) {
            return loaded.p_type == PT_LOAD && loaded.p_vaddr <= notes.p_vaddr &&
                   notes.p_vaddr + notes.p_memsz <= loaded.p_vaddr + loaded.p_memsz;
          };
          if (notes.p_type != PT_NOTE || std::ranges::none_of(segments, holds_notes)) continue;
          (*static_cast<decltype(visit_segment)*>(visitor))(
              {reinterpret_cast<const char*>(module->dlpi_addr + notes.p_vaddr), notes.p_memsz});
        }
        return 0;
      },
      &visit_segment);
}

// Every site that the plugin has made, whether or not it has been met. Those of the scope macros are in no table.
template <class Visit>
void for_each_site(Visit visit) {
  for_each_note(NEXUS_NOTE_SITES, [&](const char* note, std::string_view description) {
    int32_t offsets[2] = {};
    if (description.size() != sizeof offsets) return;
    std::memcpy(offsets, description.data(), sizeof offsets);
    const auto at = [&](int32_t offset) {
      return reinterpret_cast<nexus_inline_site*>(reinterpret_cast<intptr_t>(note) + offset);
    };
    for (nexus_inline_site* site = at(offsets[0]); site < at(offsets[1]); ++site) visit(site->site);
  });
}

}  // namespace nexus::probe
