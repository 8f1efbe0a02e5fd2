#include "collector/unwind/address_space.h"

#include <fcntl.h>

#include <algorithm>

namespace nexus::collector {
namespace {

// Without fingerprints, this is how long a library may be mistaken for the one that was there before it.
constexpr uint64_t kStaleAfter = 10 * base::kMillisecond;

template <class Ranges>
auto find_range(Ranges& ranges, uint64_t address) {
  auto after = ranges.upper_bound(address);
  return after != ranges.begin() && address < std::prev(after)->second.end ? std::prev(after) : ranges.end();
}

base::Descriptor open_file(const std::string& path) {
  return base::Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

// An emulator answers the program's own request for these files with a snapshot.
base::Descriptor choose_file(const Program& program, base::Descriptor given, std::string_view name) {
  base::Descriptor own =
      given && !is_emulated(program.setup) ? base::Descriptor() : open_file(program.proc.path(name));
  return own ? std::move(own) : std::move(given);
}

}  // namespace

AddressSpace::AddressSpace(const Program& program, ProcessFiles files, Binaries& binaries)
    : program_(program),
      maps_(choose_file(program, std::move(files.maps), "maps")),
      memory_(choose_file(program, std::move(files.memory), "mem")),
      files_(program, memory_, binaries),
      told_starts_(std::begin(program.setup.lasting_modules), std::end(program.setup.lasting_modules)) {
  refresh();
  next_refresh_ns_ = 0;
}

std::string AddressSpace::read_map() {
  std::string text = base::read_whole(maps_.get());
  if (!text.empty() || program_.proc.is_gone()) return text;
  // The thread that the file belongs to has ended.
  for (const uint32_t tid : program_.proc.list_threads()) {
    base::Descriptor other = program_.proc.open_task_file(tid, "maps");
    text = base::read_whole(other.get());
    if (text.empty() || (program_.probe != nullptr && text.find("memfd:nexus") == std::string::npos))
      continue;
    maps_ = std::move(other);
    return text;
  }
  return {};
}

// An emulator does not map the program's code as executable.
bool AddressSpace::holds_code(const MappedRange& range) const {
  return range.is_executable || (is_emulated(program_.setup) && range.has_file() && range.is_private);
}

// The code is a part of the same file or, if it has been moved onto huge pages, follows that without a gap.
bool AddressSpace::may_start_module(std::span<const MappedRange> ranges) const {
  const MappedRange& first = ranges.front();
  if (first.offset != 0 || !first.has_file()) return first.path == "[vdso]";
  const auto other =
      std::ranges::find_if(ranges, [&](const MappedRange& range) { return !range.has_file_of(first); });
  return std::any_of(ranges.begin(), other, [&](const MappedRange& range) { return holds_code(range); }) ||
         (first.is_private && other != ranges.end() && other->is_executable && other->start == other[-1].end);
}

void AddressSpace::refresh() {
  if (base::now_ns() < next_refresh_ns_) return;
  const uint64_t start_cpu_ns = base::read_clock(CLOCK_THREAD_CPUTIME_ID);
  const std::vector<MappedRange> ranges = parse_memory_map(read_map());
  // The last map of a process that has ended still serves its last samples.
  if (!ranges.empty()) {
    loaded_.clear();
    executable_.clear();
  }
  for (const MappedRange& range : ranges) {
    if (holds_code(range)) executable_[range.start] = {range.end, nullptr};
  }
  for (std::span rest(ranges); !rest.empty(); rest = rest.subspan(1)) {
    const MappedRange& range = rest.front();
    for (auto told = told_starts_.lower_bound(range.start); told != told_starts_.end() && *told < range.end;
         ++told)
      add_module(*told, rest);
    if (!told_starts_.contains(range.start) && find_range(loaded_, range.start) == loaded_.end() &&
        may_start_module(rest)) {
      add_module(range.start, rest);
    }
  }
  for (const MappedRange& range : ranges) {
    if (range.is_executable && range.has_file() && find_range(loaded_, range.start) == loaded_.end())
      add_second_mapping(range, ranges);
  }
  refreshed_ns_ = base::now_ns();
  next_refresh_ns_ = refreshed_ns_ + (4 * (base::read_clock(CLOCK_THREAD_CPUTIME_ID) - start_cpu_ns));
}

void AddressSpace::add_module(uint64_t start, std::span<const MappedRange> ranges) {
  if (find_range(loaded_, start) != loaded_.end()) return;
  const auto known = lasting_.find(start);
  const Binary* binary = known != lasting_.end() ? known->second.binary : files_.open(start, ranges);
  if (binary == nullptr) return;
  // A program may also map a binary just to read it.
  const bool can_run = std::ranges::any_of(binary->segments, [&](const Elf64_Phdr& segment) {
    return segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0 &&
           may_be_code(start + segment.p_vaddr - binary->first_address);
  });
  if (!can_run) return;
  const Range range{start + (binary->end_address - binary->first_address), binary};
  loaded_[start] = range;
  const auto& lasting = program_.setup.lasting_modules;
  if (std::ranges::find(lasting, start) != std::end(lasting)) lasting_.emplace(start, range);
  if (start == lasting[0] && main_binary_ == nullptr) main_binary_ = binary;
}

// V8 maps its built-in functions again, within reach of short calls from the code that it generates.
void AddressSpace::add_second_mapping(const MappedRange& range, std::span<const MappedRange> all) {
  for (const MappedRange& other : all) {
    const auto module = other.has_file_of(range) ? find_range(loaded_, other.start) : loaded_.end();
    if (module == loaded_.end()) continue;
    for (const Elf64_Phdr& segment : module->second.binary->segments) {
      const bool overlaps = range.offset < segment.p_offset + segment.p_filesz &&
                            segment.p_offset < range.offset + (range.end - range.start);
      if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0 || !overlaps) continue;
      executable_[range.start] = {range.end, module->second.binary, false,
                                  segment.p_vaddr + range.offset - segment.p_offset};
      return;
    }
  }
}

Frame AddressSpace::find_data(uint64_t address) const {
  const auto found = find_range(loaded_, address);
  if (found == loaded_.end()) return {nullptr, address};
  const Binary* binary = found->second.binary;
  return {binary, address - found->first + binary->first_address};
}

bool AddressSpace::may_be_code(uint64_t address) const {
  return find_range(executable_, address) != executable_.end();
}

bool AddressSpace::is_lasting(uint64_t address) const {
  return find_range(lasting_, address) != lasting_.end();
}

const Binary* AddressSpace::find_fingerprinted(const wire::Fingerprint& fingerprint) {
  const Binary* known = files_.find(fingerprint.hash);
  if (known != nullptr && known->is_told_by_fingerprint) return known;
  // Libraries without a build id may have the same fingerprint, and then only the map tells them apart.
  const auto fitting = [&]() -> const Binary* {
    const auto found = loaded_.find(fingerprint.start);
    const bool fits = found != loaded_.end() && found->second.binary->fingerprint == fingerprint.hash;
    return fits ? found->second.binary : nullptr;
  };
  if (fitting() == nullptr || base::now_ns() - refreshed_ns_ > kStaleAfter) {
    const bool is_new = told_starts_.insert(fingerprint.start).second;
    refresh();
    if (is_new && fitting() == nullptr) told_starts_.erase(fingerprint.start);
  }
  const Binary* mapped = fitting();
  return mapped != nullptr ? mapped : files_.find(fingerprint.hash);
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
  if (range.reused && program_.probe != nullptr) {
    program_.probe->rules.clear();
    program_.probe->libraries_take_turns.store(1);
  }
  return {range.reused ? Place::Kind::Reused : Place::Kind::Stable, frame};
}

Place AddressSpace::find(uint64_t address, std::span<const wire::Fingerprint> fingerprints) {
  if (const auto found = find_range(lasting_, address); found != lasting_.end()) {
    return place_in(*found->second.binary, found->first, address);
  }
  // Modules do not overlap, so only the nearest one below the address can hold it.
  const wire::Fingerprint* nearest = nullptr;
  for (const wire::Fingerprint& fingerprint : fingerprints) {
    // glibc takes each segment of a program with gaps for a module.
    if (is_lasting(fingerprint.start)) continue;
    if (fingerprint.start <= address && (nearest == nullptr || fingerprint.start > nearest->start))
      nearest = &fingerprint;
  }
  if (nearest == nullptr) return find_in_map(address);
  const uint64_t start = nearest->start;
  const Binary* binary = find_fingerprinted(*nearest);
  if (binary == nullptr) return {Place::Kind::Unknown, {nullptr, address}};
  const bool holds_address = address - start < binary->end_address - binary->first_address;
  return holds_address ? place_in(*binary, start, address) : find_in_map(address);
}

Place AddressSpace::find_in_map(uint64_t address) {
  const bool is_in_library = find_range(loaded_, address) != loaded_.end();
  if (is_in_library ? base::now_ns() - refreshed_ns_ > kStaleAfter : !may_be_code(address)) refresh();
  const auto found = find_range(loaded_, address);
  if (found == loaded_.end()) {
    const auto code = find_range(executable_, address);
    if (code == executable_.end()) return {Place::Kind::NotCode, {nullptr, address}};
    const Range& range = code->second;
    return {
        Place::Kind::Generated,
        {range.binary, range.binary != nullptr ? address - code->first + range.address_in_binary : address}};
  }
  const Place place = place_in(*found->second.binary, found->first, address);
  // Where libraries take turns, the map does not tell which one a sample met.
  const bool is_in_doubt = place.kind == Place::Kind::Reused && program_.setup.fingerprints != 0;
  return is_in_doubt ? Place{Place::Kind::Unknown, {nullptr, address}} : place;
}

}  // namespace nexus::collector
