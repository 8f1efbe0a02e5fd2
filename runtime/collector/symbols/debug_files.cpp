#include "collector/symbols/debug_files.h"

#include <absl/strings/escaping.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <lzma.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <filesystem>
#include <vector>

#include "collector/symbols/elf_file.h"

namespace nexus::collector {
namespace {

constexpr std::string_view kDebugRoot = "/usr/lib/debug";
constexpr uint64_t kLargestMiniDebugInfo = uint64_t{256} << 20;
constexpr off_t kLargestCopy = off_t{32} << 20;

DebugFile open_by_build_id(const std::string& id) {
  if (id.size() <= 2) return {};
  return open_debug_file(std::string(kDebugRoot) + "/.build-id/" + id.substr(0, 2) + "/" + id.substr(2) +
                         ".debug");
}

uint32_t checksum_of(int file) {
  std::vector<unsigned char> piece(size_t{1} << 16);
  uLong sum = 0;
  off_t offset = 0;
  for (ssize_t size = 0; (size = pread(file, piece.data(), piece.size(), offset)) > 0; offset += size)
    sum = crc32(sum, piece.data(), static_cast<uInt>(size));
  return static_cast<uint32_t>(sum);
}

std::string_view text_of_section(const ElfFile& elf, std::string_view name) {
  for (const ElfFile::Section& section : elf.sections()) {
    if (section.name != name) continue;
    const std::span<const uint8_t> bytes = section.bytes();
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
  }
  return {};
}

}  // namespace

DebugFile open_debug_file(const std::string& path) {
  base::Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!S_ISREG(base::status_at(file.get()).st_mode)) return {};
  // Relative links within the file start from where it really is.
  std::error_code error;
  const std::filesystem::path real = std::filesystem::canonical(path, error);
  return {std::move(file), error ? path : real.string(), WatchedFile(path)};
}

DebugFile find_separate_debug_file(const Binary& binary) {
  if (const DebugFile& held = binary.debug_file; held.file && !held.watch.is_overwritten())
    return {base::Descriptor(fcntl(held.file.get(), F_DUPFD_CLOEXEC, 0)), held.path, held.watch};
  if (DebugFile found = open_by_build_id(binary.build_id); found.file) return found;
  const ElfFile elf(binary.file.get());
  GElf_Word checksum = 0;
  const char* name = elf.get() != nullptr ? dwelf_elf_gnu_debuglink(elf.get(), &checksum) : nullptr;
  if (name == nullptr) return {};
  const std::string folder = binary.path.substr(0, binary.path.rfind('/') + 1);
  for (const std::string& place : {folder, folder + ".debug/", std::string(kDebugRoot) + folder}) {
    DebugFile found = open_debug_file(place + name);
    if (!found.file || base::is_same_file(base::status_at(found.file.get()), binary.status)) continue;
    const bool belongs = binary.build_id.empty() ? checksum_of(found.file.get()) == checksum
                                                 : ElfFile(found.file.get()).build_id() == binary.build_id;
    if (belongs) return found;
  }
  return {};
}

void hold_debug_file(Binary& binary) {
  DebugFile& held = binary.debug_file = find_separate_debug_file(binary);
  struct stat status{};
  if (!held.file || fstat(held.file.get(), &status) != 0 || status.st_size > kLargestCopy) return;
  base::Descriptor copy(memfd_create("debug", MFD_CLOEXEC));
  off_t offset = 0;
  if (sendfile(copy.get(), held.file.get(), &offset, static_cast<size_t>(status.st_size)) == status.st_size &&
      !held.watch.is_overwritten()) {
    held = {std::move(copy), held.path, {}};
  }
}

base::Descriptor unpack_mini_debug_info(const Binary& binary) {
  const ElfFile elf(binary.file.get());
  const std::string_view packed = text_of_section(elf, ".gnu_debugdata");
  lzma_stream stream = LZMA_STREAM_INIT;
  if (packed.empty() || lzma_stream_decoder(&stream, kLargestMiniDebugInfo, 0) != LZMA_OK) return {};
  stream.next_in = reinterpret_cast<const uint8_t*>(packed.data());
  stream.avail_in = packed.size();
  base::Descriptor unpacked(memfd_create("symbols", MFD_CLOEXEC));
  std::vector<uint8_t> piece(size_t{1} << 16);
  lzma_ret result = LZMA_OK;
  while (result == LZMA_OK && stream.total_out < kLargestMiniDebugInfo) {
    stream.next_out = piece.data();
    stream.avail_out = piece.size();
    result = lzma_code(&stream, LZMA_FINISH);
    const size_t size = piece.size() - stream.avail_out;
    if (write(unpacked.get(), piece.data(), size) != static_cast<ssize_t>(size)) result = LZMA_BUF_ERROR;
  }
  lzma_end(&stream);
  return result == LZMA_STREAM_END ? std::move(unpacked) : base::Descriptor();
}

bool has_dwarf(int file) {
  const ElfFile elf(file);
  return std::ranges::any_of(elf.sections(), [](const ElfFile::Section& section) {
    return section.name == ".debug_info" && section.header.sh_type != SHT_NOBITS;
  });
}

SupplementLink supplement_link_of(int file) {
  const ElfFile elf(file);
  // The GNU section holds a path and a build id. DWARF 5's has three bytes before the path.
  std::string_view link = text_of_section(elf, ".gnu_debugaltlink");
  const bool is_gnu = !link.empty();
  if (!is_gnu) link = text_of_section(elf, ".debug_sup");
  if (!is_gnu) link.remove_prefix(std::min<size_t>(link.size(), 3));
  const size_t end = link.find('\0');
  if (end == std::string_view::npos) return {};
  return {std::string(link.substr(0, end)),
          is_gnu ? absl::BytesToHexString(std::string(link.substr(end + 1))) : ""};
}

DebugFile find_supplement(const SupplementLink& link, const std::string& linked_from) {
  const std::filesystem::path folder = std::filesystem::path(linked_from).parent_path();
  for (const std::filesystem::path& path :
       {folder / link.path, folder / std::filesystem::path(link.path).filename()}) {
    DebugFile found = open_debug_file(path);
    if (found.file && (link.build_id.empty() || ElfFile(found.file.get()).build_id() == link.build_id))
      return found;
  }
  return open_by_build_id(link.build_id);
}

}  // namespace nexus::collector
