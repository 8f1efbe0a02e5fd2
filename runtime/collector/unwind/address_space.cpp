#include "collector/unwind/address_space.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cinttypes>
#include <cstdio>

#include "collector/log.h"

namespace nexus::collector {
namespace {

constexpr std::string_view kDeleted = " (deleted)";
// Without fingerprints, this is how long a library may be mistaken for the one that was there before it.
constexpr uint64_t kStaleAfter = 10 * base::kMillisecond;

template <class Ranges>
auto find_range(Ranges& ranges, uint64_t address) {
  auto after = ranges.upper_bound(address);
  return after != ranges.begin() && address < std::prev(after)->second.end ? std::prev(after) : ranges.end();
}

// The kernel gives every process the same one.
base::Descriptor copy_of_vdso(size_t size) {
  base::Descriptor copy(memfd_create("vdso", MFD_CLOEXEC));
  const auto* own = reinterpret_cast<const void*>(getauxval(AT_SYSINFO_EHDR));
  return own != nullptr && write(copy.get(), own, size) > 0 ? std::move(copy) : base::Descriptor();
}

base::Descriptor open_file(const std::string& path) {
  return base::Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

}  // namespace

AddressSpace::AddressSpace(Host& host, base::Descriptor maps) : host_(host), maps_(std::move(maps)) {
  // An emulator answers the program's open with a snapshot.
  if (base::Descriptor own = open_file(host.proc_path("maps")); own && (host.is_emulated() || !maps_))
    maps_ = std::move(own);
  refresh();
  next_refresh_ns_ = 0;
}

void AddressSpace::refresh() {
  if (base::now_ns() < next_refresh_ns_) return;
  const uint64_t start_cpu_ns = base::read_clock(CLOCK_THREAD_CPUTIME_ID);
  std::string text = base::read_whole(maps_.get());
  // The thread that the file belongs to has ended.
  for (const uint32_t tid :
       text.empty() && !host_.is_gone() ? host_.list_threads() : std::vector<uint32_t>{}) {
    base::Descriptor other = open_file(host_.task_path(tid, "maps"));
    text = base::read_whole(other.get());
    if (text.find("memfd:nexus") != std::string::npos) {
      maps_ = std::move(other);
      break;
    }
    text.clear();
  }
  if (!text.empty()) {
    loaded_.clear();
    generated_.clear();
  }
  std::vector<MappedFile> files;
  for (const absl::string_view view : absl::StrSplit(text, '\n')) {
    const std::string line(view);
    uint64_t start = 0;
    uint64_t end = 0;
    uint64_t offset = 0;
    char access[5] = {};
    int id_at = 0;
    int id_end = 0;
    int path_at = 0;
    // NOLINTNEXTLINE(cert-err34-c,bugprone-unchecked-string-to-number-conversion): the kernel wrote these
    if (std::sscanf(line.c_str(), "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %n%*s %*s%n %n", &start, &end,
                    access, &offset, &id_at, &id_end, &path_at) != 4 ||
        path_at == 0) {
      continue;
    }
    // An emulator does not map the program's code as executable.
    const bool is_code =
        access[2] == 'x' || (host_.is_emulated() && line[path_at] == '/' && access[3] == 'p');
    if (is_code) generated_[start] = {end, nullptr};
    std::string id = line.substr(id_at, id_end - id_at);
    // Some linkers start several segments in a file's first page.
    const bool continues = !files.empty() && files.back().id == id && !id.ends_with(" 0");
    if (!continues && offset == 0) files.push_back({start, end, std::move(id), line.substr(path_at), false});
    if (continues || offset == 0) files.back().has_code |= is_code;
  }
  for (const MappedFile& file : files) {
    if (file.has_code) add_file(file);
  }
  refreshed_ns_ = base::now_ns();
  next_refresh_ns_ = refreshed_ns_ + (4 * (base::read_clock(CLOCK_THREAD_CPUTIME_ID) - start_cpu_ns));
}

void AddressSpace::add_file(const MappedFile& mapped) {
  const auto& lasting = host_.setup().lasting_modules;
  const Binary* binary = open_binary(mapped);
  if (binary == nullptr) return;
  const Range range{mapped.start + (binary->end_address - binary->first_address), binary};
  loaded_[mapped.start] = range;
  generated_.erase(generated_.lower_bound(mapped.start), generated_.lower_bound(range.end));
  if (std::ranges::find(lasting, mapped.start) != std::end(lasting)) lasting_.emplace(mapped.start, range);
  if (mapped.start == lasting[0] && main_binary_ == nullptr) main_binary_ = binary;
}

const Binary* AddressSpace::open_binary(const MappedFile& mapped) {
  if (const auto found = lasting_.find(mapped.start); found != lasting_.end()) return found->second.binary;
  std::string path = mapped.path;
  const bool is_vdso = path == "[vdso]" && !host_.is_emulated();
  if (!is_vdso && !path.starts_with('/')) return nullptr;
  const Binary*& known = by_id_[mapped.id];
  if (known != nullptr && known->is_unchanged()) return known;

  base::Descriptor file;
  if (is_vdso) {
    file = copy_of_vdso(mapped.first_end - mapped.start);
  } else if (path.ends_with(kDeleted)) {
    path.resize(path.size() - kDeleted.size());
    const bool is_main = mapped.start == host_.setup().lasting_modules[0] && !host_.is_emulated();
    file = open_file(host_.proc_path(
        is_main ? "exe" : absl::StrFormat("map_files/%x-%x", mapped.start, mapped.first_end)));
  } else {
    file = open_file(path);
  }
  std::unique_ptr<Binary> binary = Binary::read(std::move(file), path, mapped.start);
  known = binary != nullptr && binary->machine == host_.setup().machine ? keep(std::move(binary)) : nullptr;
  return known;
}

const Binary* AddressSpace::keep(std::unique_ptr<Binary> binary) {
  const auto [entry, is_new] = by_fingerprint_.emplace(binary->fingerprint, binary.get());
  if (!is_new) {
    const Binary* twin = entry->second;
    if (twin != nullptr && !twin->build_id.empty() && twin->build_id == binary->build_id) {
      if (twin->is_unchanged()) return twin;
      entry->second = binary.get();
    } else {
      entry->second = nullptr;
    }
  }
  log("opened " + binary->path);
  return binaries_.emplace_back(std::move(binary)).get();
}

const Binary* AddressSpace::find_fingerprinted(uint64_t hash) {
  if (!by_fingerprint_.contains(hash)) refresh();
  const auto found = by_fingerprint_.find(hash);
  return found != by_fingerprint_.end() ? found->second : nullptr;
}

Place AddressSpace::place_in(const Binary& binary, uint64_t start, uint64_t address) {
  const Frame frame{&binary, address - start + binary.first_address};
  if (binary.code_segment_at(frame.address) == nullptr) return {Place::Kind::NotCode, {nullptr, address}};
  if (lasting_.contains(start)) return {Place::Kind::Stable, frame};

  Range range{start + (binary.end_address - binary.first_address), &binary};
  auto overlap = find_range(used_, start);
  if (overlap == used_.end()) overlap = used_.lower_bound(start);
  if (overlap != used_.end() && overlap->first <= start && overlap->second.end >= range.end) {
    if (overlap->second.reused) return {Place::Kind::Reused, frame};
    if (overlap->first == start && overlap->second.binary == &binary) return {Place::Kind::Stable, frame};
  }
  for (; overlap != used_.end() && overlap->first < range.end; overlap = used_.erase(overlap)) {
    start = std::min(start, overlap->first);
    range = {std::max(range.end, overlap->second.end), nullptr, true};
  }
  used_[start] = range;
  if (range.reused) host_.header().rules.clear();
  return {range.reused ? Place::Kind::Reused : Place::Kind::Stable, frame};
}

Place AddressSpace::find(uint64_t address, std::span<const wire::Fingerprint> fingerprints) {
  if (const auto found = find_range(lasting_, address); found != lasting_.end()) {
    return place_in(*found->second.binary, found->first, address);
  }
  bool may_be_unseen = false;
  for (const wire::Fingerprint& fingerprint : fingerprints) {
    if (address < fingerprint.start) continue;
    const Binary* binary = find_fingerprinted(fingerprint.hash);
    may_be_unseen |= binary == nullptr;
    if (binary != nullptr && address - fingerprint.start < binary->end_address - binary->first_address) {
      return place_in(*binary, fingerprint.start, address);
    }
  }
  return may_be_unseen ? Place{Place::Kind::Unknown, {nullptr, address}} : find_without_fingerprint(address);
}

Place AddressSpace::find_without_fingerprint(uint64_t address) {
  const bool trusts_map = host_.setup().fingerprints == 0;
  const bool is_known =
      find_range(generated_, address) != generated_.end() || find_range(loaded_, address) != loaded_.end();
  if (!is_known || (trusts_map && base::now_ns() - refreshed_ns_ > kStaleAfter)) refresh();
  if (const auto found = find_range(loaded_, address); found != loaded_.end()) {
    if (trusts_map) return place_in(*found->second.binary, found->first, address);
    return {Place::Kind::Unknown, {nullptr, address}};
  }
  const bool is_generated = find_range(generated_, address) != generated_.end();
  return {is_generated ? Place::Kind::Generated : Place::Kind::NotCode, {nullptr, address}};
}

}  // namespace nexus::collector
