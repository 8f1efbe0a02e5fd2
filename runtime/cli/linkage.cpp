#include "cli/linkage.h"

#include <absl/strings/str_split.h>
#include <fcntl.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "base/system.h"
#include "cli/programs.h"
#include "collector/symbols/elf_file.h"
#include "wire/header.h"

namespace nexus::cli {
namespace {

class LinkedFile {
 public:
  explicit LinkedFile(const std::string& path)
      : file_(open(path.c_str(), O_RDONLY | O_CLOEXEC)), elf_(file_.get()) {}

  [[nodiscard]] bool is_elf() const { return elf_kind(elf_.get()) == ELF_K_ELF; }

  [[nodiscard]] bool has_string(std::string_view text) const {
    return std::ranges::any_of(elf_.sections(), [&](const Section& section) {
      return section.name == ".rodata" && !std::ranges::search(section.bytes(), text).empty();
    });
  }

  // The path of the dynamic loader, which a static program does not have.
  [[nodiscard]] std::string loader() const {
    for (const GElf_Phdr& segment : elf_.segments()) {
      if (segment.p_type != PT_INTERP) continue;
      const Elf_Data* path = elf_getdata_rawchunk(elf_.get(), static_cast<int64_t>(segment.p_offset),
                                                  segment.p_filesz, ELF_T_BYTE);
      if (path == nullptr) continue;
      const auto* text = static_cast<const char*>(path->d_buf);
      return {text, strnlen(text, path->d_size)};
    }
    return "";
  }

  [[nodiscard]] bool is_stripped() const {
    return std::ranges::none_of(elf_.sections(),
                                [](const Section& section) { return section.header.sh_type == SHT_SYMTAB; });
  }

  [[nodiscard]] Linkage read_symbols() const {
    Linkage linkage;
    for (const Section& section : elf_.sections()) {
      if (section.header.sh_type != SHT_SYMTAB && section.header.sh_type != SHT_DYNSYM) continue;
      Elf_Data* data = section.data();
      GElf_Sym symbol;
      for (int i = 0; gelf_getsym(data, i, &symbol) != nullptr; ++i) {
        if (const char* name = elf_strptr(elf_.get(), section.header.sh_link, symbol.st_name))
          note_symbol(name, symbol.st_shndx != SHN_UNDEF, linkage);
      }
    }
    return linkage;
  }

 private:
  using Section = collector::ElfFile::Section;

  // The runtime brings its entry point whether or not anything calls it. Then only a site tells, by the name
  // that the plugin or <nexus/nexus.h> gave it.
  static void note_symbol(std::string_view name, bool is_defined, Linkage& linkage) {
    if (name == "nexus_profile_enter") (is_defined ? linkage.holds_runtime : linkage.is_annotated) = true;
    linkage.is_annotated |=
        name.starts_with("nexus.profile.") || name.find("nexus_site_profile") != std::string_view::npos;
  }

  base::Descriptor file_;
  collector::ElfFile elf_;
};

// The loader's lines read "NAME => PATH (ADDRESS)", or "PATH (ADDRESS)".
std::vector<std::string> libraries_of(const std::string& program, const std::string& loader) {
  std::error_code ignored;
  // $ORIGIN is the folder of the file itself, not of a link to it.
  const Captured listed = capture({loader, "--list", std::filesystem::canonical(program, ignored)});
  std::vector<std::string> paths;
  const std::vector<std::string> lines = absl::StrSplit(listed.text, '\n');
  for (const std::string& line : lines) {
    const size_t arrow = line.find(" => ");
    const size_t start = arrow == std::string::npos ? 1 : arrow + 4;
    const size_t end = line.rfind(" (0x");
    if (end != std::string::npos && start < end) paths.push_back(line.substr(start, end - start));
  }
  return paths;
}

}  // namespace

Linkage read_linkage(const std::string& path) {
  const LinkedFile program(path);
  if (!program.is_elf()) return {};
  Linkage linkage = program.read_symbols();
  const std::string loader = program.loader();
  linkage.is_static = loader.empty();
  // Stripping leaves the runtime's strings. This program has the string too, but no runtime.
  if (std::error_code ignored;
      program.is_stripped() && !std::filesystem::equivalent(path, "/proc/self/exe", ignored))
    linkage.holds_runtime |= program.has_string(wire::kRunWholeVariable);
  if (!linkage.is_static && !linkage.is_annotated) {
    linkage.is_annotated = std::ranges::any_of(libraries_of(path, loader), [](const std::string& library) {
      return LinkedFile(library).read_symbols().is_annotated;
    });
  }
  return linkage;
}

}  // namespace nexus::cli
