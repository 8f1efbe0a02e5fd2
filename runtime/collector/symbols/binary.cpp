#include "collector/symbols/binary.h"

#include <absl/strings/escaping.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "wire/sample.h"

namespace nexus::collector {
namespace {

bool read_exactly(int file, void* to, size_t size, uint64_t offset) {
  return pread(file, to, size, static_cast<off_t>(offset)) == static_cast<ssize_t>(size);
}

std::string find_build_id(int file, const Elf64_Phdr& segment) {
  std::string notes(std::min<size_t>(segment.p_filesz, 4096), '\0');
  if (!read_exactly(file, notes.data(), notes.size(), segment.p_offset)) return {};
  const size_t alignment = segment.p_align == 8 ? 8 : 4;
  const auto aligned = [&](size_t size) { return (size + alignment - 1) & ~(alignment - 1); };
  for (size_t offset = 0; offset + sizeof(Elf64_Nhdr) <= notes.size();) {
    Elf64_Nhdr note;
    std::memcpy(&note, &notes[offset], sizeof note);
    const size_t content = aligned(offset + sizeof note + note.n_namesz);
    if (content + note.n_descsz > notes.size()) break;
    if (note.n_type == NT_GNU_BUILD_ID && notes.compare(offset + sizeof note, 3, "GNU") == 0) {
      return absl::BytesToHexString(notes.substr(content, note.n_descsz));
    }
    offset = aligned(content + note.n_descsz);
  }
  return {};
}

}  // namespace

std::unique_ptr<Binary> Binary::read(base::Descriptor file, std::string path, uint64_t loaded_at) {
  auto binary = std::make_unique<Binary>();
  uint64_t start[wire::kFingerprintedWords] = {};
  Elf64_Ehdr header;
  if (fstat(file.get(), &binary->status) != 0 || !S_ISREG(binary->status.st_mode) ||
      pread(file.get(), start, sizeof start, 0) < static_cast<ssize_t>(sizeof header)) {
    return nullptr;
  }
  std::memcpy(&header, start, sizeof header);
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64)
    return nullptr;
  binary->segments.resize(header.e_phnum);
  if (!read_exactly(file.get(), binary->segments.data(), header.e_phnum * sizeof(Elf64_Phdr),
                    header.e_phoff)) {
    return nullptr;
  }
  binary->first_address = UINT64_MAX;
  for (const Elf64_Phdr& segment : binary->segments) {
    if (segment.p_type == PT_NOTE && binary->build_id.empty())
      binary->build_id = find_build_id(file.get(), segment);
    if (segment.p_type != PT_LOAD) continue;
    binary->first_address = std::min(binary->first_address, segment.p_vaddr - segment.p_offset);
    binary->end_address = std::max(binary->end_address, segment.p_vaddr + segment.p_memsz);
  }
  if (binary->end_address <= binary->first_address) return nullptr;
  binary->fingerprint = wire::hash_module(start);
  binary->machine = header.e_machine;
  binary->first_bias = loaded_at - binary->first_address;
  binary->file = std::move(file);
  binary->path = std::move(path);
  return binary;
}

const Elf64_Phdr* Binary::code_segment_at(uint64_t address) const {
  const auto found = std::ranges::find_if(segments, [&](const Elf64_Phdr& segment) {
    return segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0 &&
           address - segment.p_vaddr < segment.p_memsz;
  });
  return found != segments.end() ? &*found : nullptr;
}

std::span<uint8_t> Binary::read_at(uint64_t address, std::span<uint8_t> buffer) const {
  for (const Elf64_Phdr& segment : segments) {
    const uint64_t offset = address - segment.p_vaddr;
    if (segment.p_type != PT_LOAD || offset >= segment.p_filesz) continue;
    buffer = buffer.first(std::min<size_t>(buffer.size(), segment.p_filesz - offset));
    if (read_exactly(file.get(), buffer.data(), buffer.size(), segment.p_offset + offset)) return buffer;
  }
  return {};
}

bool Binary::is_unchanged() const {
  struct stat now{};
  if (fstat(file.get(), &now) != 0 || now.st_size != status.st_size) return false;
  if (now.st_mtim.tv_sec == status.st_mtim.tv_sec && now.st_mtim.tv_nsec == status.st_mtim.tv_nsec)
    return true;
  // It may only have been touched.
  uint64_t start[wire::kFingerprintedWords] = {};
  return pread(file.get(), start, sizeof start, 0) > 0 && !build_id.empty() &&
         wire::hash_module(start) == fingerprint;
}

bool Binary::is_still_at_path() const {
  struct stat now{};
  return stat(path.c_str(), &now) == 0 && now.st_dev == status.st_dev && now.st_ino == status.st_ino;
}

}  // namespace nexus::collector
