// The ELF notes through which a module tells of its sites and globs; see <nexus/abi.h>.
#pragma once

#include <elf.h>
#include <nexus/abi.h>

#include <cstring>
#include <string_view>
#include <utility>

namespace nexus::wire {

// Calls visit(start, description) for each of a segment's notes of that type that are Nexus's.
template <class Visit>
void for_each_note_in(std::string_view rest, uint32_t type, Visit visit) {
  const auto padded = [](size_t size) { return (size + 3) & ~size_t{3}; };
  for (Elf64_Nhdr note{}; rest.size() >= sizeof note;) {
    std::memcpy(&note, rest.data(), sizeof note);
    const size_t description = sizeof note + padded(note.n_namesz);
    const size_t size = description + padded(note.n_descsz);
    if (size > rest.size()) return;
    const std::string_view owner(rest.data() + sizeof note, note.n_namesz);
    if (note.n_type == type && owner == std::string_view(NEXUS_NOTE_OWNER, sizeof NEXUS_NOTE_OWNER))
      visit(rest.data(), std::string_view(rest.data() + description, note.n_descsz));
    rest.remove_prefix(size);
  }
}

// The addresses of the first site and of the table's end, for a NEXUS_NOTE_SITES at `address`.
inline std::pair<uint64_t, uint64_t> bounds_of_sites(uint64_t address, std::string_view description) {
  int32_t offsets[2] = {};
  if (description.size() == sizeof offsets) std::memcpy(offsets, description.data(), sizeof offsets);
  return {address + static_cast<uint64_t>(offsets[0]), address + static_cast<uint64_t>(offsets[1])};
}

}  // namespace nexus::wire
