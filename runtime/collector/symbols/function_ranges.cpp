#include "collector/symbols/function_ranges.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <llvm/Support/Endian.h>

#include <algorithm>

#include "collector/symbols/elf_file.h"

namespace nexus::collector {
namespace {

// An entry of .eh_frame has its length and a link to its CIE, and then its function's start and size.
constexpr uint64_t kStartInEntry = 8;

uint64_t plus_offset_at(uint64_t origin, const uint8_t* bytes) {
  return origin + static_cast<uint64_t>(static_cast<int32_t>(llvm::support::endian::read32le(bytes)));
}

}  // namespace

FunctionRanges::FunctionRanges(const Binary& binary) : binary_(binary) {
  if (!binary.is_unchanged()) return;
  read_search_table();
  if (entries_.empty()) read_section();
  if (!std::ranges::is_sorted(entries_, {}, &Entry::start)) std::ranges::sort(entries_, {}, &Entry::start);
}

// Linkers write the table of .eh_frame_hdr in only one of its encodings.
void FunctionRanges::read_search_table() {
  const auto segment = std::ranges::find(binary_.segments, Elf64_Word{PT_GNU_EH_FRAME}, &Elf64_Phdr::p_type);
  if (segment == binary_.segments.end()) return;
  std::vector<uint8_t> buffer(std::min<size_t>(segment->p_filesz, size_t{64} << 20));
  const std::span<const uint8_t> table = binary_.read_at(segment->p_vaddr, buffer);
  if (table.size() < 12 || table[2] != DW_EH_PE_udata4 || table[3] != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
    return;
  entries_.reserve(table.size() / 8);
  for (size_t at = 12; at + 8 <= table.size(); at += 8) {
    entries_.push_back(
        {plus_offset_at(segment->p_vaddr, &table[at]), plus_offset_at(segment->p_vaddr, &table[at + 4])});
  }
}

// GCC links a static program without the search table.
void FunctionRanges::read_section() {
  const ElfFile elf(binary_.file.get());
  for (const ElfFile::Section& section : elf.sections()) {
    Elf_Data* data = section.name == ".eh_frame" ? section.data() : nullptr;
    if (data == nullptr) continue;
    const auto* identity = reinterpret_cast<const unsigned char*>(elf_getident(elf.get(), nullptr));
    Dwarf_CFI_Entry entry;
    for (Dwarf_Off at = 0, next = 0; dwarf_next_cfi(identity, data, true, at, &next, &entry) == 0;
         at = next) {
      if (dwarf_cfi_cie_p(&entry) || entry.fde.end - entry.fde.start < 8) continue;
      const uint64_t description = section.header.sh_addr + at;
      entries_.push_back({plus_offset_at(description + kStartInEntry, entry.fde.start), description});
    }
  }
}

std::optional<uint64_t> FunctionRanges::start_of(uint64_t address) const {
  const auto after = std::ranges::upper_bound(entries_, address, {}, &Entry::start);
  if (after == entries_.begin()) return std::nullopt;
  const Entry& entry = *std::prev(after);
  uint8_t fields[8] = {};
  const uint64_t fields_at = entry.description + kStartInEntry;
  binary_.read_at(fields_at, fields);
  // In any other encoding the size cannot be read, and the function is taken to reach the next one.
  const bool has_size = plus_offset_at(fields_at, fields) == entry.start;
  if (has_size && address >= plus_offset_at(entry.start, &fields[4])) return std::nullopt;
  return entry.start;
}

uint64_t FunctionRanges::start_before(uint64_t address) const {
  const auto after = std::ranges::upper_bound(entries_, address, {}, &Entry::start);
  return after != entries_.begin() ? std::prev(after)->start : 0;
}

}  // namespace nexus::collector
