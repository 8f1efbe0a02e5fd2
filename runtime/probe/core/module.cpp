#include "probe/core/module.h"

#include <algorithm>

#include "probe/core/notes.h"
#include "probe/core/program.h"
#include "probe/core/system.h"

namespace nexus::probe {
namespace {

// The kernel sets no bits in the word, atomically, and fails where it could not have.
bool is_writable(uint64_t& word) {
  uint32_t nobody_waits = 0;
  return sys::call(SYS_futex, &nobody_waits, FUTEX_WAKE_OP_PRIVATE, 0, 0, &word, FUTEX_OP_OR << 28) >= 0;
}

uint32_t gnu_hash_of(std::string_view symbol) {
  uint32_t hash = 5381;
  for (const char c : symbol) hash = (hash * 33) + static_cast<unsigned char>(c);
  return hash;
}

}  // namespace

Module::Module(const dl_phdr_info& info) : bias_(info.dlpi_addr), segments_(info.dlpi_phdr, info.dlpi_phnum) {
  const auto dynamic = std::ranges::find(segments_, Elf64_Word{PT_DYNAMIC}, &Elf64_Phdr::p_type);
  if (dynamic == segments_.end()) return;
  uint64_t values[DT_JMPREL + 1] = {};
  // The loader has added the bias to the addresses, unless they are read-only. A module that lies below the address
  // that it was linked for, as gVisor's vDSO does, has a bias that wraps around.
  const auto at = [&](uint64_t address) -> void* {
    if (address == 0) return nullptr;
    return reinterpret_cast<void*>(is_loaded(segments_, address - bias_, 1) ? address : address + bias_);
  };
  for (const auto* entry = reinterpret_cast<const Elf64_Dyn*>(bias_ + dynamic->p_vaddr);
       entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag > 0 && entry->d_tag <= DT_JMPREL) values[entry->d_tag] = entry->d_un.d_val;
    if (entry->d_tag == DT_GNU_HASH) gnu_hash_ = static_cast<const uint32_t*>(at(entry->d_un.d_ptr));
  }
  symbols_ = static_cast<Elf64_Sym*>(at(values[DT_SYMTAB]));
  strings_ = static_cast<const char*>(at(values[DT_STRTAB]));
  old_hash_ = static_cast<const uint32_t*>(at(values[DT_HASH]));
  if (values[DT_SONAME] != 0) soname_ = strings_ + values[DT_SONAME];
  data_relocations_ = {static_cast<const Elf64_Rela*>(at(values[DT_RELA])),
                       values[DT_RELASZ] / sizeof(Elf64_Rela)};
  call_relocations_ = {static_cast<const Elf64_Rela*>(at(values[DT_JMPREL])),
                       values[DT_PLTRELSZ] / sizeof(Elf64_Rela)};
}

// A program that takes a function's address may have an undefined symbol with a value, which is a stub's.
bool Module::is_named(uint32_t index, std::string_view symbol) const {
  return symbols_[index].st_shndx != SHN_UNDEF && strings_ + symbols_[index].st_name == symbol;
}

Elf64_Sym* Module::find(std::string_view symbol, const Elf64_Sym* after) const {
  if (gnu_hash_ == nullptr) {
    for (uint32_t index = 0; old_hash_ != nullptr && index < old_hash_[1]; ++index) {
      if (&symbols_[index] > after && is_named(index, symbol)) return &symbols_[index];
    }
    return nullptr;
  }
  const uint32_t bucket_count = gnu_hash_[0];
  const uint32_t first_hashed = gnu_hash_[1];
  if (bucket_count == 0) return nullptr;
  const uint32_t* const buckets = gnu_hash_ + 4 + (2 * size_t{gnu_hash_[2]});
  const uint32_t* const chains = buckets + bucket_count;
  for (uint32_t index = buckets[gnu_hash_of(symbol) % bucket_count]; index != 0; ++index) {
    if (&symbols_[index] > after && is_named(index, symbol)) return &symbols_[index];
    if ((chains[index - first_hashed] & 1) != 0) break;
  }
  return nullptr;
}

bool Module::stores_address(const Elf64_Rela& relocation) {
#if defined(__x86_64__)
  constexpr uint64_t kTypes[] = {R_X86_64_JUMP_SLOT, R_X86_64_GLOB_DAT, R_X86_64_64};
#else
  constexpr uint64_t kTypes[] = {R_AARCH64_JUMP_SLOT, R_AARCH64_GLOB_DAT, R_AARCH64_ABS64};
#endif
  // A pointer in a packed structure cannot be replaced in one step.
  return std::ranges::count(kTypes, ELF64_R_TYPE(relocation.r_info)) != 0 && relocation.r_offset % 8 == 0;
}

const Elf64_Phdr* Module::segment_of(const uint64_t& word, uint32_t type) const {
  const uint64_t address = reinterpret_cast<uint64_t>(&word) - bias_;
  for (const Elf64_Phdr& segment : segments_) {
    // The loader protects whole pages only.
    const uint64_t end =
        (segment.p_vaddr + segment.p_memsz) & (type == PT_GNU_RELRO ? -program.page_size : ~0UL);
    if (segment.p_type == type && address >= segment.p_vaddr && address < end) return &segment;
  }
  return nullptr;
}

bool Module::awaits_protection(uint64_t& word) const {
  return segment_of(word, PT_GNU_RELRO) != nullptr && is_writable(word);
}

int Module::write(uint64_t& word, uint64_t value) const {
  const Elf64_Phdr* segment = segment_of(word, PT_LOAD);
  const bool is_protected = !is_writable(word);
  const uint64_t page = reinterpret_cast<uint64_t>(&word) & -program.page_size;
  const int access = segment != nullptr && (segment->p_flags & PF_X) != 0 ? PROT_READ | PROT_EXEC : PROT_READ;
  if (is_protected) {
    const long result = sys::call(SYS_mprotect, page, program.page_size, access | PROT_WRITE);
    if (result != 0) return static_cast<int>(-result);
  }
  __atomic_store_n(&word, value, __ATOMIC_RELEASE);
  if (is_protected) sys::call(SYS_mprotect, page, program.page_size, access);
  return 0;
}

}  // namespace nexus::probe
