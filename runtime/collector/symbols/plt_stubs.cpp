#include "collector/symbols/plt_stubs.h"

#include <absl/container/flat_hash_map.h>
#include <llvm/Support/Endian.h>

#include <optional>

namespace nexus::collector {
namespace {

// A jump through a slot of the global offset table.
struct SlotJump {
  size_t start;  // of its stub, within the section
  uint64_t slot;
};

uint32_t word_at(std::span<const uint8_t> code, size_t at) {
  return llvm::support::endian::read32le(&code[at]);
}

// The instruction is jmp *slot(%rip). Linkers put different ones before it, but align all stubs.
std::vector<SlotJump> x86_jumps(std::span<const uint8_t> code, uint64_t address) {
  constexpr uint32_t kEndBranch = 0xfa1e'0ff3;
  std::vector<SlotJump> jumps;
  for (size_t at = 0; at + 6 <= code.size(); ++at) {
    if (code[at] != 0xff || code[at + 1] != 0x25) continue;
    const size_t start = word_at(code, at / 16 * 16) == kEndBranch ? at / 16 * 16 : at / 8 * 8;
    const auto distance = static_cast<int32_t>(word_at(code, at + 2));
    jumps.push_back({start, address + at + 6 + static_cast<uint64_t>(distance)});
  }
  return jumps;
}

// The instructions are adrp x16, page; ldr x17, [x16, offset], perhaps after a bti c.
std::vector<SlotJump> aarch64_jumps(std::span<const uint8_t> code, uint64_t address) {
  constexpr uint32_t kBranchTarget = 0xd503'245f;
  std::vector<SlotJump> jumps;
  for (size_t at = 0; at + 8 <= code.size(); at += 4) {
    const uint32_t page = word_at(code, at);
    const uint32_t load = word_at(code, at + 4);
    if ((page & 0x9f00'001f) != 0x9000'0010 || (load & 0xffc0'03ff) != 0xf940'0211) continue;
    const int64_t pages = static_cast<int32_t>(((page >> 5 & 0x7'ffff) << 2 | (page >> 29 & 3)) << 11) >> 11;
    const uint64_t slot = ((address + at) & ~uint64_t{4095}) + static_cast<uint64_t>(pages * 4096) +
                          (uint64_t{load >> 10 & 0xfff} * 8);
    jumps.push_back({at >= 4 && word_at(code, at - 4) == kBranchTarget ? at - 4 : at, slot});
  }
  return jumps;
}

// What the loader puts into each slot.
class Slots {
 public:
  Slots(const ElfFile& elf, const std::vector<ElfFile::Section>& sections, uint16_t machine) : elf_(elf) {
    const bool is_x86 = machine == EM_X86_64;
    for (const ElfFile::Section& section : sections) {
      const bool is_loaded = section.header.sh_type == SHT_RELA && (section.header.sh_flags & SHF_ALLOC) != 0;
      Elf_Data* data = is_loaded ? section.data() : nullptr;
      GElf_Rela relocation;
      for (int i = 0; data != nullptr && gelf_getrela(data, i, &relocation) != nullptr; ++i) {
        const uint64_t type = GELF_R_TYPE(relocation.r_info);
        const bool fills_slot =
            is_x86 ? type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT || type == R_X86_64_IRELATIVE
                   : type == R_AARCH64_JUMP_SLOT || type == R_AARCH64_GLOB_DAT || type == R_AARCH64_IRELATIVE;
        if (fills_slot) slots_[relocation.r_offset] = {relocation, section.header.sh_link};
      }
    }
  }

  [[nodiscard]] std::optional<PltStub> stub_for(uint64_t slot) const {
    const auto found = slots_.find(slot);
    if (found == slots_.end()) return std::nullopt;
    const auto& [relocation, table_index] = found->second;
    const auto index = static_cast<int>(GELF_R_SYM(relocation.r_info));
    if (index == 0) return PltStub{0, 0, {}, static_cast<uint64_t>(relocation.r_addend)};
    Elf_Scn* table = elf_getscn(elf_.get(), table_index);
    GElf_Shdr header;
    GElf_Sym symbol;
    if (gelf_getshdr(table, &header) == nullptr ||
        gelf_getsym(elf_getdata(table, nullptr), index, &symbol) == nullptr) {
      return std::nullopt;
    }
    const char* name = elf_strptr(elf_.get(), header.sh_link, symbol.st_name);
    return name != nullptr ? std::optional(PltStub{0, 0, name}) : std::nullopt;
  }

 private:
  const ElfFile& elf_;
  absl::flat_hash_map<uint64_t, std::pair<GElf_Rela, size_t>> slots_;
};

}  // namespace

std::vector<PltStub> find_plt_stubs(const ElfFile& elf, uint16_t machine) {
  const std::vector<ElfFile::Section> sections = elf.sections();
  const Slots slots(elf, sections, machine);
  std::vector<PltStub> stubs;
  for (const ElfFile::Section& section : sections) {
    if (!section.name.starts_with(".plt") && section.name != ".iplt") continue;
    const std::span<const uint8_t> code = section.bytes();
    const uint64_t address = section.header.sh_addr;
    // Each stub reaches to the next. What comes before the first binds a function at its first call.
    stubs.push_back({address, code.size(), "_dl_runtime_resolve"});
    for (const SlotJump& jump :
         machine == EM_X86_64 ? x86_jumps(code, address) : aarch64_jumps(code, address)) {
      std::optional<PltStub> stub = slots.stub_for(jump.slot);
      if (!stub) continue;
      stub->start = address + jump.start;
      stub->size = code.size() - jump.start;
      stubs.back().size = stub->start - stubs.back().start;
      stubs.push_back(std::move(*stub));
    }
  }
  std::erase_if(stubs, [](const PltStub& stub) { return stub.size == 0; });
  return stubs;
}

}  // namespace nexus::collector
