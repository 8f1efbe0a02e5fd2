#include "collector/symbols/counted_code.h"

#include <nexus/abi.h>

#include <algorithm>
#include <cstring>

#include "collector/symbols/elf_file.h"

namespace nexus::collector {
namespace {

template <class Distance>
void add_counted_ranges(const ElfFile::Section& table, std::vector<std::pair<uint64_t, uint64_t>>& ranges) {
  const std::span<const uint8_t> bytes = table.bytes();
  Distance distance = 0;
  uint32_t size = 0;
  for (size_t offset = 0; offset + sizeof distance + sizeof size <= bytes.size();
       offset += sizeof distance + sizeof size) {
    std::memcpy(&distance, &bytes[offset], sizeof distance);
    std::memcpy(&size, &bytes[offset + sizeof distance], sizeof size);
    const uint64_t start = table.header.sh_addr + offset + static_cast<uint64_t>(distance);
    ranges.emplace_back(start, start + size);
  }
}

}  // namespace

CountedCode::Ranges CountedCode::read_ranges(const Binary& binary) {
  Ranges ranges;
  const ElfFile elf(binary.file.get());
  for (const ElfFile::Section& section : elf.sections()) {
    if (section.name == NEXUS_COUNTED_SECTION) add_counted_ranges<int32_t>(section, ranges);
    if (section.name == NEXUS_COUNTED_FAR_SECTION) add_counted_ranges<int64_t>(section, ranges);
  }
  std::ranges::sort(ranges);
  return ranges;
}

bool CountedCode::holds(const Frame& frame) {
  if (frame.binary == nullptr) return false;
  const auto [entry, is_new] = ranges_.try_emplace(frame.binary);
  if (is_new) entry->second = read_ranges(*frame.binary);
  const auto after = std::ranges::upper_bound(entry->second, frame.address, {}, &Ranges::value_type::first);
  return after != entry->second.begin() && frame.address < std::prev(after)->second;
}

}  // namespace nexus::collector
