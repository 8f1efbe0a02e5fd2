#include "collector/symbols/dynamic_section.h"

#include <algorithm>
#include <map>

#include "base/text.h"

namespace nexus::collector {
namespace {

// Reads arrays by their address in the loaded binary. One that does not lie in the file is empty.
struct LoadedArrays {
  const Binary& binary;
  const ElfFile& elf;

  template <class Item>
  [[nodiscard]] std::span<const Item> read(uint64_t address, uint64_t count, Elf_Type type) const {
    for (const Elf64_Phdr& segment : binary.segments) {
      const uint64_t offset = address - segment.p_vaddr;
      if (segment.p_type != PT_LOAD || offset >= segment.p_filesz) continue;
      count = std::min(count, (segment.p_filesz - offset) / sizeof(Item));
      const Elf_Data* data = elf_getdata_rawchunk(elf.get(), static_cast<int64_t>(segment.p_offset + offset),
                                                  count * sizeof(Item), type);
      if (data != nullptr) return {static_cast<const Item*>(data->d_buf), count};
    }
    return {};
  }
};

// Nothing states the number of symbols. The last one ends the chain of the highest bucket.
uint64_t count_by_gnu_hash(const LoadedArrays& arrays, uint64_t table) {
  const std::span head = arrays.read<uint32_t>(table, 4, ELF_T_WORD);
  if (head.size() != 4) return 0;
  const uint64_t first_hashed = head[1];
  const uint64_t buckets_at = table + 16 + (uint64_t{head[2]} * 8);
  const std::span buckets = arrays.read<uint32_t>(buckets_at, head[0], ELF_T_WORD);
  const uint64_t last_chain = buckets.empty() ? 0 : std::ranges::max(buckets);
  if (last_chain < first_hashed) return first_hashed;
  const std::span chain = arrays.read<uint32_t>(
      buckets_at + ((buckets.size() + last_chain - first_hashed) * 4), 1024, ELF_T_WORD);
  const auto last = std::ranges::find_if(chain, [](uint32_t hash) { return (hash & 1) != 0; });
  return last_chain + static_cast<uint64_t>(last - chain.begin()) + 1;
}

}  // namespace

std::vector<std::pair<Elf64_Sym, std::string_view>> dynamic_symbols(const Binary& binary,
                                                                    const ElfFile& elf) {
  const auto segment = std::ranges::find(binary.segments, Elf64_Word{PT_DYNAMIC}, &Elf64_Phdr::p_type);
  if (segment == binary.segments.end()) return {};
  const LoadedArrays arrays{binary, elf};
  std::map<int64_t, uint64_t> values;
  for (const Elf64_Dyn& entry :
       arrays.read<Elf64_Dyn>(segment->p_vaddr, segment->p_filesz / sizeof(Elf64_Dyn), ELF_T_DYN)) {
    values.emplace(entry.d_tag, entry.d_un.d_val);
  }
  // In an image from memory, glibc's loader has relocated the addresses.
  const auto address_of = [&](int64_t tag) {
    return values[tag] >= binary.end_address ? values[tag] - binary.first_bias : values[tag];
  };
  uint64_t count = 0;
  if (values.contains(DT_GNU_HASH)) {
    count = count_by_gnu_hash(arrays, address_of(DT_GNU_HASH));
  } else if (values.contains(DT_HASH)) {
    const std::span head = arrays.read<uint32_t>(address_of(DT_HASH), 2, ELF_T_WORD);
    count = head.size() == 2 ? head[1] : 0;
  }

  const std::span names = arrays.read<char>(address_of(DT_STRTAB), values[DT_STRSZ], ELF_T_BYTE);
  std::vector<std::pair<Elf64_Sym, std::string_view>> symbols;
  for (const Elf64_Sym& symbol : arrays.read<Elf64_Sym>(address_of(DT_SYMTAB), count, ELF_T_SYM)) {
    const std::string_view rest = base::drop({names.data(), names.size()}, symbol.st_name);
    symbols.emplace_back(symbol, rest.substr(0, rest.find('\0')));
  }
  return symbols;
}

}  // namespace nexus::collector
