// An ELF file as libelf reads it.
#pragma once

#include <gelf.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace nexus::collector {

// A file that is not ELF, or is damaged, has no segments and no sections.
class ElfFile {
 public:
  struct Section {
    std::string_view name;
    GElf_Shdr header;
    Elf_Scn* handle;

    // Null if the file holds no content for it.
    [[nodiscard]] Elf_Data* data() const;
    [[nodiscard]] std::span<const uint8_t> bytes() const;
  };

  // The file is read and never mapped, so that one which is overwritten in place cannot crash the collector.
  // The descriptor must outlive this object.
  explicit ElfFile(int descriptor);

  [[nodiscard]] Elf* get() const { return elf_.get(); }
  [[nodiscard]] std::vector<GElf_Phdr> segments() const;
  [[nodiscard]] std::vector<Section> sections() const;
  // In hex. Empty if the file has none.
  [[nodiscard]] std::string build_id() const;

 private:
  std::unique_ptr<Elf, decltype(&elf_end)> elf_;
};

}  // namespace nexus::collector
