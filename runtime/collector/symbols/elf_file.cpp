#include "collector/symbols/elf_file.h"

#include <absl/strings/escaping.h>
#include <elfutils/libdwelf.h>

namespace nexus::collector {
namespace {

Elf* open_elf(int descriptor) {
  [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT);
  return elf_begin(descriptor, ELF_C_READ, nullptr);
}

}  // namespace

Elf_Data* ElfFile::Section::data() const {
  return header.sh_type != SHT_NOBITS ? elf_getdata(handle, nullptr) : nullptr;
}

std::span<const uint8_t> ElfFile::Section::bytes() const {
  const Elf_Data* content = data();
  if (content == nullptr) return {};
  return {static_cast<const uint8_t*>(content->d_buf), content->d_size};
}

ElfFile::ElfFile(int descriptor) : elf_(open_elf(descriptor), &elf_end) {}

std::vector<GElf_Phdr> ElfFile::segments() const {
  std::vector<GElf_Phdr> all;
  for (GElf_Phdr segment; gelf_getphdr(get(), static_cast<int>(all.size()), &segment) != nullptr;)
    all.push_back(segment);
  return all;
}

std::vector<ElfFile::Section> ElfFile::sections() const {
  std::vector<Section> all;
  size_t names = 0;
  if (elf_getshdrstrndx(get(), &names) != 0) return all;
  for (Section section{}; (section.handle = elf_nextscn(get(), section.handle)) != nullptr;) {
    if (gelf_getshdr(section.handle, &section.header) == nullptr) break;
    const char* name = elf_strptr(get(), names, section.header.sh_name);
    section.name = name != nullptr ? name : "";
    all.push_back(section);
  }
  return all;
}

std::string ElfFile::build_id() const {
  const void* bytes = nullptr;
  const ssize_t size = get() != nullptr ? dwelf_elf_gnu_build_id(get(), &bytes) : 0;
  if (size <= 0) return {};
  return absl::BytesToHexString({static_cast<const char*>(bytes), static_cast<size_t>(size)});
}

}  // namespace nexus::collector
