#include "collector/unwind/module_files.h"

#include <absl/strings/str_format.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "base/limits.h"
#include "base/system_library.h"
#include "collector/symbols/debug_files.h"
#include "collector/system/log.h"
#include "wire/record.h"

namespace nexus::collector {
namespace {

// A module whose start has been moved has its other segments within this many ranges of the map.
constexpr size_t kNearbyRanges = 8;
constexpr size_t kLongestNotes = 65536;

// The kernel gives every process the same one.
base::Descriptor copy_of_vdso(size_t size) {
  base::Descriptor copy(memfd_create("vdso", MFD_CLOEXEC));
  const auto* own = reinterpret_cast<const void*>(getauxval(AT_SYSINFO_EHDR));
  return own != nullptr && write(copy.get(), own, size) > 0 ? std::move(copy) : base::Descriptor();
}

// Each module keeps a descriptor, and the profiles must still be written.
bool has_descriptors_to_spare() {
  constexpr rlim_t kSpare = 7;
  rlimit limit{};
  const base::Descriptor lowest_free(dup(STDERR_FILENO));
  return lowest_free &&
         (getrlimit(RLIMIT_NOFILE, &limit) != 0 || lowest_free.get() + kSpare < limit.rlim_cur);
}

}  // namespace

const Binary* ModuleFiles::open(uint64_t start, std::span<const MappedRange> ranges) {
  const std::scoped_lock lock(binaries_.mutex_);
  const MappedRange& range = ranges.front();
  const Binary*& known = binaries_.by_inode_[{range.device, range.inode}];
  if (range.path == "[vdso]") {
    if (known == nullptr && !is_emulated(program_.setup))
      known = keep(Binary::read(copy_of_vdso(range.end - start), range.path, start));
    return known;
  }
  uint64_t head[wire::kFingerprintedWords];
  std::optional<uint64_t> fingerprint;
  if (memory_.read(start, {reinterpret_cast<uint8_t*>(head), sizeof head}).size() == sizeof head) {
    if (std::memcmp(head, ELFMAG, SELFMAG) != 0) return nullptr;
    fingerprint = wire::hash_module(head);
    if (const auto image = binaries_.images_.find({*fingerprint, range.inode});
        image != binaries_.images_.end())
      return image->second;
  }
  const bool starts_file = range.has_file() && range.start == start && range.offset == 0;
  if (starts_file && known != nullptr && fingerprint.value_or(known->fingerprint) == known->fingerprint &&
      known->is_unchanged()) {
    return known;
  }
  if (!has_descriptors_to_spare()) {
    if (!std::exchange(has_warned_, true))
      say(std::string("some code has no names and no callers, as ")
              .append(base::shortage_behind(EMFILE, false)));
    return nullptr;
  }
  // Huge pages may have a deleted file of their own, which holds a part of the module.
  std::unique_ptr<Binary> binary;
  if (fingerprint && (!starts_file || range.is_deleted)) binary = open_moved(start, ranges, *fingerprint);
  if (binary != nullptr) return keep(std::move(binary));
  if (starts_file) binary = open_mapped(start, range, fingerprint);
  if (binary != nullptr) return known = keep(std::move(binary));
  if (!fingerprint) return nullptr;

  binary = memory_.copy_module(start, range.has_file() ? range.path : "anonymous");
  if (binary == nullptr || binary->machine != program_.setup.machine) return nullptr;
  binary->fingerprint = *fingerprint;
  return binaries_.images_[{*fingerprint, range.inode}] = keep(std::move(binary));
}

bool ModuleFiles::is_program(uint64_t start) const {
  return start == program_.setup.lasting_modules[0] && !is_emulated(program_.setup);
}

std::unique_ptr<Binary> ModuleFiles::open_mapped(uint64_t start, const MappedRange& range,
                                                 std::optional<uint64_t> fingerprint) const {
  // Builds without an id may begin alike, and may even have the same code under other names.
  const auto open_at = [&](const std::string& place, bool is_certain) -> std::unique_ptr<Binary> {
    std::unique_ptr<Binary> binary = open_if_it_fits(place, range.path, start, fingerprint);
    if (binary == nullptr) return nullptr;
    const bool is_it =
        is_certain || binary->status.st_ino == range.inode || has_loaded_build_id(*binary, start);
    return is_it ? std::move(binary) : nullptr;
  };
  std::unique_ptr<Binary> binary;
  // Only a fingerprint can show that the path leads to this file here too, or that a deleted one has been installed again.
  if (fingerprint) binary = open_at(range.path, false);
  if (binary == nullptr && is_program(start) && fingerprint)
    binary = open_at(program_.proc.path("exe"), true);
  // Some file systems show other inodes in the map.
  if (binary == nullptr && !range.is_deleted) binary = open_at(program_.proc.path("root") + range.path, true);
  if (binary == nullptr && !range.is_deleted) binary = open_at(range.path, true);
  if (binary == nullptr && is_program(start)) binary = open_at(program_.proc.path("exe"), true);
  // Only root may open these.
  if (binary == nullptr)
    binary = open_at(program_.proc.path(absl::StrFormat("map_files/%x-%x", range.start, range.end)), true);
  return binary != nullptr ? std::move(binary) : open_at(descriptor_with(range.inode), true);
}

bool ModuleFiles::has_loaded_build_id(const Binary& binary, uint64_t start) const {
  return !binary.build_id.empty() && std::ranges::all_of(binary.segments, [&](const Elf64_Phdr& segment) {
    if (segment.p_type != PT_NOTE) return true;
    std::vector<uint8_t> stored(std::min<size_t>(segment.p_filesz, kLongestNotes));
    std::vector<uint8_t> loaded(stored.size());
    return std::ranges::equal(binary.read_at(segment.p_vaddr, stored),
                              memory_.read(start + segment.p_vaddr - binary.first_address, loaded));
  });
}

// Where code has been copied onto huge pages, the rest of its module still shows the file.
std::unique_ptr<Binary> ModuleFiles::open_moved(uint64_t start, std::span<const MappedRange> ranges,
                                                uint64_t fingerprint) const {
  for (const MappedRange& range : ranges.first(std::min(ranges.size(), kNearbyRanges))) {
    if (!range.has_file() || !range.is_private || range.has_file_of(ranges.front()) || range.offset == 0)
      continue;
    if (std::unique_ptr<Binary> binary = open_mapped(start, range, fingerprint)) return binary;
  }
  if (!is_program(start) || ranges.front().has_file()) return nullptr;
  std::error_code ignored;
  const std::string program = program_.proc.path("exe");
  return open_if_it_fits(program, std::filesystem::read_symlink(program, ignored), start, fingerprint);
}

std::unique_ptr<Binary> ModuleFiles::open_if_it_fits(const std::string& place, const std::string& path,
                                                     uint64_t start,
                                                     std::optional<uint64_t> fingerprint) const {
  // Opening a device may set it going.
  struct stat status{};
  if (stat(place.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return nullptr;
  std::unique_ptr<Binary> binary =
      Binary::read(base::Descriptor(::open(place.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)), path, start);
  const bool fits = binary != nullptr && binary->machine == program_.setup.machine &&
                    fingerprint.value_or(binary->fingerprint) == binary->fingerprint;
  return fits ? std::move(binary) : nullptr;
}

// A program that loads a library from a memfd often keeps that open. The result is empty if it has not.
std::string ModuleFiles::descriptor_with(uint64_t inode) const {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(program_.proc.path("fd"), error), end;
       !error && entry != end; entry.increment(error)) {
    struct stat status{};
    if (stat(entry->path().c_str(), &status) == 0 && status.st_ino == inode && status.st_nlink == 0)
      return entry->path();
  }
  return {};
}

const Binary* ModuleFiles::keep(std::unique_ptr<Binary> binary) {
  if (binary == nullptr) return nullptr;
  const auto [entry, is_new] = binaries_.by_fingerprint_.emplace(binary->fingerprint, binary.get());
  if (!is_new) {
    const Binary* twin = entry->second;
    const bool is_same_build =
        twin != nullptr && !twin->build_id.empty() && twin->build_id == binary->build_id;
    const bool is_twin =
        is_same_build || (twin != nullptr && base::is_same_file(twin->status, binary->status));
    if (is_twin && twin->is_unchanged()) return twin;
    entry->second = is_same_build ? binary.get() : nullptr;
  }
  if (!base::is_system_library(binary->path) && has_descriptors_to_spare()) hold_debug_file(*binary);
  log("opened " + binary->path);
  return binaries_.all_.emplace_back(std::move(binary)).get();
}

const Binary* ModuleFiles::find(uint64_t fingerprint) const {
  const std::scoped_lock lock(binaries_.mutex_);
  const auto found = binaries_.by_fingerprint_.find(fingerprint);
  return found != binaries_.by_fingerprint_.end() ? found->second : nullptr;
}

}  // namespace nexus::collector
