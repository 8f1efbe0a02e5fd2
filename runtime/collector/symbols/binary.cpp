#include "collector/symbols/binary.h"

#include <absl/strings/escaping.h>
#include <unistd.h>

#include <algorithm>

#include "collector/symbols/elf_file.h"
#include "wire/record.h"

namespace nexus::collector {
namespace {

uint64_t fingerprint_of(int file) {
  uint64_t start[wire::kFingerprintedWords] = {};
  return pread(file, start, sizeof start, 0) > 0 ? wire::hash_module(start) : 0;
}

bool starts_with_build_id(const Binary& binary) {
  std::string start(wire::kFingerprintedWords * sizeof(uint64_t), '\0');
  return !binary.build_id.empty() && pread(binary.file.get(), start.data(), start.size(), 0) > 0 &&
         absl::BytesToHexString(start).find(binary.build_id) != std::string::npos;
}

}  // namespace

std::unique_ptr<Binary> Binary::read(base::Descriptor file, std::string path, uint64_t loaded_at) {
  auto binary = std::make_unique<Binary>();
  if (fstat(file.get(), &binary->status) != 0 || !S_ISREG(binary->status.st_mode)) return nullptr;
  const ElfFile elf(file.get());
  const Elf64_Ehdr* header = elf64_getehdr(elf.get());
  if (header == nullptr) return nullptr;
  binary->segments = elf.segments();
  binary->first_address = UINT64_MAX;
  for (const Elf64_Phdr& segment : binary->segments) {
    if (segment.p_type != PT_LOAD) continue;
    binary->first_address = std::min(binary->first_address, segment.p_vaddr - segment.p_offset);
    binary->end_address = std::max(binary->end_address, segment.p_vaddr + segment.p_memsz);
  }
  if (binary->end_address <= binary->first_address) return nullptr;
  binary->build_id = elf.build_id();
  binary->fingerprint = fingerprint_of(file.get());
  binary->machine = header->e_machine;
  binary->first_bias = loaded_at - binary->first_address;
  binary->file = std::move(file);
  binary->path = std::move(path);
  binary->is_told_by_fingerprint = starts_with_build_id(*binary);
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
    const ssize_t size =
        pread(file.get(), buffer.data(), buffer.size(), static_cast<off_t>(segment.p_offset + offset));
    if (size > 0) return buffer.first(static_cast<size_t>(size));
  }
  return {};
}

bool Binary::is_unchanged() const {
  struct stat now{};
  if (fstat(file.get(), &now) != 0 || now.st_size != status.st_size) return false;
  if (has_same_size_and_time(now, status)) return true;
  // A file with a new time and the same build id has only been touched.
  return !build_id.empty() && ElfFile(file.get()).build_id() == build_id;
}

}  // namespace nexus::collector
