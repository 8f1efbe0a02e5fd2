#include "collector/unwind/process_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "collector/symbols/elf_file.h"

namespace nexus::collector {
namespace {

constexpr uint64_t kLargestImage = uint64_t{2} << 30;
constexpr size_t kHeadersSize = 4096;

bool write_at(int file, std::span<const uint8_t> bytes, uint64_t offset) {
  return pwrite(file, bytes.data(), bytes.size(), static_cast<off_t>(offset)) == std::ssize(bytes);
}

}  // namespace

std::span<uint8_t> ProcessMemory::read(uint64_t address, std::span<uint8_t> buffer) const {
  const ssize_t size = pread(file_.get(), buffer.data(), buffer.size(), static_cast<off_t>(address));
  return buffer.first(static_cast<size_t>(std::max<ssize_t>(size, 0)));
}

bool ProcessMemory::is_writable() const {
  return file_ && (fcntl(file_.get(), F_GETFL) & O_ACCMODE) == O_RDWR;
}

void ProcessMemory::write(uint64_t address, uint32_t word) const {
  write_at(file_.get(), {reinterpret_cast<const uint8_t*>(&word), sizeof word}, address);
}

std::unique_ptr<Binary> ProcessMemory::copy_module(uint64_t start, const std::string& path) const {
  std::vector<uint8_t> headers(kHeadersSize);
  if (read(start, headers).size() != headers.size()) return nullptr;
  // The section headers are not loaded.
  Elf64_Ehdr header;
  std::memcpy(&header, headers.data(), sizeof header);
  header.e_shoff = header.e_shnum = header.e_shstrndx = 0;
  std::memcpy(headers.data(), &header, sizeof header);
  base::Descriptor image(memfd_create("image", MFD_CLOEXEC));
  if (!write_at(image.get(), headers, 0)) return nullptr;

  const std::vector<GElf_Phdr> segments = ElfFile(image.get()).segments();
  const auto first = std::ranges::find(segments, GElf_Word{PT_LOAD}, &GElf_Phdr::p_type);
  if (first == segments.end()) return nullptr;
  const uint64_t bias = start - (first->p_vaddr - first->p_offset);
  std::vector<uint8_t> piece(size_t{1} << 20);
  for (const GElf_Phdr& segment : segments) {
    // Of the program's data, only the loader's own table is needed.
    const bool is_data = (segment.p_flags & (PF_W | PF_X)) == PF_W;
    if (segment.p_type != PT_DYNAMIC && (segment.p_type != PT_LOAD || is_data)) continue;
    if (segment.p_offset > kLargestImage || segment.p_filesz > kLargestImage) return nullptr;
    for (uint64_t done = 0; done < segment.p_filesz;) {
      const auto wanted = std::span(piece).first(std::min<uint64_t>(piece.size(), segment.p_filesz - done));
      const std::span<uint8_t> bytes = read(bias + segment.p_vaddr + done, wanted);
      if (bytes.empty() || !write_at(image.get(), bytes, segment.p_offset + done)) return nullptr;
      done += bytes.size();
    }
  }
  if (!write_at(image.get(), std::span(headers).first(sizeof header), 0)) return nullptr;
  return Binary::read(std::move(image), path, start);
}

}  // namespace nexus::collector
