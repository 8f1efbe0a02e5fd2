// A loaded module's dynamic symbols and relocations, as the loader sees them. Use it under the loader's lock.
#pragma once

#include <link.h>

#include <cstdint>
#include <span>
#include <string_view>

namespace nexus::probe {

class Module {
 public:
  Module() = default;
  explicit Module(const dl_phdr_info& info);

  bool operator==(const Module& other) const { return segments_.data() == other.segments_.data(); }
  [[nodiscard]] uint64_t bias() const { return bias_; }
  // Empty if it has none.
  [[nodiscard]] std::string_view soname() const { return soname_; }

  [[nodiscard]] bool holds(uint64_t address) const {
    return segment_of(*reinterpret_cast<const uint64_t*>(address & ~uint64_t{7}), PT_LOAD) != nullptr;
  }

  // Null unless the module defines it. A symbol can have several versions, and `after` asks for the next.
  [[nodiscard]] Elf64_Sym* find(std::string_view symbol, const Elf64_Sym* after = nullptr) const;

  // Calls visit(slot, symbol) for each word into which the loader puts a symbol's address.
  template <class Visit>
  void for_each_slot(Visit visit) const {
    for (const std::span<const Elf64_Rela> relocations : {data_relocations_, call_relocations_}) {
      for (const Elf64_Rela& relocation : relocations) {
        if (!stores_address(relocation)) continue;
        visit(*reinterpret_cast<uint64_t*>(bias_ + relocation.r_offset),
              strings_ + symbols_[ELF64_R_SYM(relocation.r_info)].st_name);
      }
    }
  }

  // Whether the word is one that the loader will make read-only, and has not yet.
  [[nodiscard]] bool awaits_protection(uint64_t& word) const;
  // Also where the word is read-only. Returns 0 or an errno.
  int write(uint64_t& word, uint64_t value) const;

 private:
  static bool stores_address(const Elf64_Rela& relocation);
  [[nodiscard]] bool is_named(uint32_t index, std::string_view symbol) const;
  [[nodiscard]] const Elf64_Phdr* segment_of(const uint64_t& word, uint32_t type) const;

  uint64_t bias_ = 0;
  std::span<const Elf64_Phdr> segments_;
  std::string_view soname_;
  Elf64_Sym* symbols_ = nullptr;
  const char* strings_ = nullptr;
  const uint32_t* gnu_hash_ = nullptr;
  const uint32_t* old_hash_ = nullptr;
  std::span<const Elf64_Rela> data_relocations_;
  std::span<const Elf64_Rela> call_relocations_;
};

// Visits the modules in the order in which the loader searches them, until `visit` returns true. None is unloaded
// meanwhile.
template <class Visit>
void for_each_module(Visit visit) {
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t, void* visitor) {
        return static_cast<int>((*static_cast<Visit*>(visitor))(Module(*info)));
      },
      &visit);
}

}  // namespace nexus::probe
