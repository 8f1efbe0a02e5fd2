// A loaded module's dynamic symbols and relocations, as the loader sees them. Use it under the loader's lock.
#pragma once

#include <link.h>

#include <cstdint>
#include <span>
#include <string_view>

namespace nexus::probe {

class Module {
 public:
  static constexpr const char* kSymbolOfLoader = "_rtld_global_ro";

  Module() = default;
  explicit Module(const dl_phdr_info& info);

  bool operator==(const Module& other) const { return segments_.data() == other.segments_.data(); }
  [[nodiscard]] uint64_t bias() const { return bias_; }
  // Empty if the module has no soname.
  [[nodiscard]] std::string_view soname() const { return soname_; }
  // Empty for the program.
  [[nodiscard]] const char* path() const { return path_; }
  [[nodiscard]] const Elf64_Dyn* dynamic() const { return dynamic_; }
  [[nodiscard]] std::span<const Elf64_Phdr> segments() const { return segments_; }

  // Whether one loaded segment with these flags has all of those bytes.
  [[nodiscard]] bool contains(uint64_t address, uint64_t size = 1, uint32_t flags = PF_R) const;
  // What the loader makes read-only once it has relocated the module.
  [[nodiscard]] std::span<uint64_t> relocated_constants() const;
  // Whether the loader has begun to fill in the addresses of symbols.
  [[nodiscard]] bool is_relocated() const;
  [[nodiscard]] bool needs(const Module& library) const;
  [[nodiscard]] bool is_loader() const { return find(kSymbolOfLoader) != nullptr; }

  // Null unless the module defines it. A symbol can have several versions, and `after` asks for the next.
  [[nodiscard]] Elf64_Sym* find(std::string_view symbol, const Elf64_Sym* after = nullptr) const;
  // The version that a program gets if it is linked now, or else any.
  [[nodiscard]] Elf64_Sym* find_default(std::string_view symbol) const;
  [[nodiscard]] const char* name_of(const Elf64_Sym& symbol) const { return strings_ + symbol.st_name; }
  [[nodiscard]] uint64_t address_of(const Elf64_Sym& symbol) const { return bias_ + symbol.st_value; }

  // Calls visit(slot, symbol) for each word into which the loader puts a symbol's address.
  template <class Visit>
  void for_each_slot(Visit visit) const {
    visit_slots(data_relocations_, visit);
    visit_slots(call_relocations_, visit);
  }
  // The same for the words that serve only for calls. Until its first call, one may point into the module itself.
  template <class Visit>
  void for_each_call_slot(Visit visit) const {
    visit_slots(call_relocations_, visit);
  }

  // Stores a word of the module, even one that is read-only. Returns 0 or an errno.
  int write(uint64_t& word, uint64_t value) const;

 private:
  template <class Visit>
  void visit_slots(std::span<const Elf64_Rela> relocations, Visit& visit) const {
    for (const Elf64_Rela& relocation : relocations) {
      if (stores_address(relocation))
        visit(*reinterpret_cast<uint64_t*>(bias_ + relocation.r_offset),
              name_of(symbols_[ELF64_R_SYM(relocation.r_info)]));
    }
  }
  static bool stores_address(const Elf64_Rela& relocation);
  [[nodiscard]] bool is_named(uint32_t index, std::string_view symbol) const;

  uint64_t bias_ = 0;
  std::span<const Elf64_Phdr> segments_;
  const char* path_ = "";
  const Elf64_Dyn* dynamic_ = nullptr;
  std::string_view soname_;
  Elf64_Sym* symbols_ = nullptr;
  const Elf64_Versym* versions_ = nullptr;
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
