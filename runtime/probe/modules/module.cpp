#include "probe/modules/module.h"

#include <sys/auxv.h>

#include <algorithm>

#include "base/text.h"
#include "probe/system/system.h"

namespace nexus::probe {
namespace {

#if defined(__x86_64__)
constexpr uint64_t kAddressSlot = R_X86_64_GLOB_DAT;
constexpr uint64_t kSlotTypes[] = {R_X86_64_JUMP_SLOT, kAddressSlot, R_X86_64_64};
#else
constexpr uint64_t kAddressSlot = R_AARCH64_GLOB_DAT;
constexpr uint64_t kSlotTypes[] = {R_AARCH64_JUMP_SLOT, kAddressSlot, R_AARCH64_ABS64};
#endif

// The kernel is asked to OR a zero into the word. That changes nothing, and fails if the word is read-only.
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

Module::Module(const dl_phdr_info& info)
    : bias_(info.dlpi_addr), segments_(info.dlpi_phdr, info.dlpi_phnum), path_(info.dlpi_name) {
  const auto dynamic = std::ranges::find(segments_, Elf64_Word{PT_DYNAMIC}, &Elf64_Phdr::p_type);
  if (dynamic == segments_.end()) return;
  uint64_t values[DT_JMPREL + 1] = {};
  // The loader has added the bias to the addresses, unless they are read-only. A module that lies below the address
  // that it was linked for, as gVisor's vDSO does, has a bias that wraps around.
  const auto at = [&](uint64_t address) -> void* {
    if (address == 0) return nullptr;
    return reinterpret_cast<void*>(contains(address) ? address : address + bias_);
  };
  dynamic_ = reinterpret_cast<const Elf64_Dyn*>(bias_ + dynamic->p_vaddr);
  for (const Elf64_Dyn* entry = dynamic_; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag > 0 && entry->d_tag <= DT_JMPREL) values[entry->d_tag] = entry->d_un.d_val;
    if (entry->d_tag == DT_VERSYM) versions_ = static_cast<const Elf64_Versym*>(at(entry->d_un.d_ptr));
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

bool Module::contains(uint64_t address, uint64_t size, uint32_t flags) const {
  return std::ranges::any_of(segments_, [&](const Elf64_Phdr& each) {
    const uint64_t offset = address - bias_ - each.p_vaddr;
    return each.p_type == PT_LOAD && (each.p_flags & flags) == flags && offset <= each.p_memsz &&
           size <= each.p_memsz - offset;
  });
}

std::span<uint64_t> Module::relocated_constants() const {
  const auto found = std::ranges::find(segments_, Elf64_Word{PT_GNU_RELRO}, &Elf64_Phdr::p_type);
  if (found == segments_.end()) return {};
  return {reinterpret_cast<uint64_t*>((bias_ + found->p_vaddr) & ~uint64_t{7}), found->p_memsz / 8};
}

bool Module::is_relocated() const {
  return std::ranges::any_of(data_relocations_, [this](const Elf64_Rela& each) {
    return ELF64_R_TYPE(each.r_info) == kAddressSlot &&
           *reinterpret_cast<const uint64_t*>(bias_ + each.r_offset) != 0;
  });
}

bool Module::needs(const Module& library) const {
  const std::string_view path = library.path_;
  for (const Elf64_Dyn* entry = dynamic_; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag != DT_NEEDED) continue;
    const std::string_view name = strings_ + entry->d_un.d_val;
    if (name == library.soname_ || name == path || name == base::file_name(path)) return true;
  }
  return false;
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

Elf64_Sym* Module::find_default(std::string_view symbol) const {
  constexpr Elf64_Versym kHidden = 0x8000;
  Elf64_Sym* const first = find(symbol);
  for (Elf64_Sym* each = first; each != nullptr && versions_ != nullptr; each = find(symbol, each)) {
    if ((versions_[each - symbols_] & kHidden) == 0) return each;
  }
  return first;
}

bool Module::stores_address(const Elf64_Rela& relocation) {
  // A pointer in a packed structure cannot be replaced in one step.
  return std::ranges::count(kSlotTypes, ELF64_R_TYPE(relocation.r_info)) != 0 && relocation.r_offset % 8 == 0;
}

int Module::write(uint64_t& word, uint64_t value) const {
  const bool is_protected = !is_writable(word);
  const uint64_t page_size = getauxval(AT_PAGESZ);
  const uint64_t page = reinterpret_cast<uint64_t>(&word) & -page_size;
  const int access =
      contains(reinterpret_cast<uint64_t>(&word), sizeof word, PF_X) ? PROT_READ | PROT_EXEC : PROT_READ;
  if (is_protected) {
    const long result = sys::call(SYS_mprotect, page, page_size, access | PROT_WRITE);
    if (result != 0) return static_cast<int>(-result);
  }
  __atomic_store_n(&word, value, __ATOMIC_RELEASE);
  if (is_protected) sys::call(SYS_mprotect, page, page_size, access);
  return 0;
}

}  // namespace nexus::probe
