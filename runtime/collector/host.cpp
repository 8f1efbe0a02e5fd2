#include "collector/host.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <fcntl.h>

#include <bit>
#include <cstdlib>
#include <cstring>
#include <tuple>
#include <utility>

#include "options/values.h"
#include "wire/counter.h"
#include "wire/trace_event.h"

namespace nexus::collector {
namespace {

constexpr size_t kLargestBlock = size_t{64} << 20;

bool add_ring(std::deque<Ring>& rings, wire::Block& shared, size_t size) {
  if (size <= sizeof(wire::Ring)) return false;
  const size_t capacity = (size - sizeof(wire::Ring)) / 8;
  if (!std::has_single_bit(capacity)) return false;
  rings.push_back({{&shared, size}, wire::RingReader(shared.payload<wire::Ring>(), capacity)});
  return true;
}

// The line lists a thread's ids from the namespace of /proc down to its own. Returns 0 if the thread is gone.
uint32_t innermost_id(const std::string& status_path) {
  const std::string status = base::read_whole(status_path).value_or("");
  const size_t line = status.find("\nNSpid:");
  if (line == std::string::npos) return 0;
  return static_cast<uint32_t>(
      std::strtoul(&status[status.rfind('\t', status.find('\n', line + 1))], nullptr, 10));
}

}  // namespace

Host::Host(std::span<std::byte> memory) : memory_(memory), setup_(header().setup) {
  setup_.trace_file[wire::kPathSize - 1] = '\0';
  setup_.run_folder[wire::kPathSize - 1] = '\0';
  setup_.listen.name[sizeof setup_.listen.name - 1] = '\0';
  damaged_ = !(setup_.ns_per_count > 1e-3 && setup_.ns_per_count < 1e4) || setup_.max_depth == 0 ||
             setup_.max_depth > options::kMaxDepth || setup_.tick_ns == 0 || setup_.tick_ns > base::kSecond ||
             setup_.signal == 0 || setup_.signal > 64;
  if (damaged_) setup_ = {};
  if (setup_.proc_pid == 0) setup_.proc_pid = setup_.pid;
  for (const uint32_t index : {wire::kWindowScope, wire::kWallWindowScope}) {
    Function& function = window_functions_[index] = {index, {}, {}, {}, {}};
    function.info.wall = function.info.locks = static_cast<uint8_t>(index == wire::kWallWindowScope);
    if (listens()) profiled_by_index_[index] = &function;
  }
}

bool Host::is_emulated() const { return setup_.machine != wire::kMachine; }

std::string Host::proc_path(std::string_view name) const {
  return absl::StrCat("/proc/", setup_.proc_pid, "/", std::string(name));
}

base::Descriptor Host::open_task_file(uint32_t tid, std::string_view name) const {
  if (setup_.proc_pid != setup_.pid) {
    if (!proc_tids_.contains(tid)) std::ignore = list_threads();
    // No thread has the number 0, so the path of one that is gone leads nowhere.
    tid = proc_tids_[tid];
  }
  const std::string path = proc_path(absl::StrCat("task/", tid, "/", std::string(name)));
  return base::Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC));
}

std::optional<std::string> Host::read_task_file(uint32_t tid, std::string_view name) const {
  const base::Descriptor file = open_task_file(tid, name);
  return file ? std::optional(base::read_whole(file.get())) : std::nullopt;
}

std::vector<uint32_t> Host::list_threads() const {
  std::vector<uint32_t> tids;
  if (task_folder_ == nullptr) task_folder_.reset(opendir(proc_path("task").c_str()));
  DIR* const folder = task_folder_.get();
  if (folder == nullptr) return tids;
  rewinddir(folder);
  tids.reserve(slots.size() + 8);
  while (const dirent* entry = readdir(folder)) {
    if (uint32_t tid = 0; absl::SimpleAtoi(static_cast<const char*>(entry->d_name), &tid))
      tids.push_back(tid);
  }
  if (!base::are_descriptors_plentiful(dirfd(folder))) task_folder_.reset();
  if (setup_.proc_pid == setup_.pid) return tids;

  absl::flat_hash_map<uint32_t, uint32_t> own_ids;
  for (const auto& [tid, proc_tid] : std::exchange(proc_tids_, {})) own_ids[proc_tid] = tid;
  for (uint32_t& tid : tids) {
    const uint32_t proc_tid = tid;
    tid = own_ids.contains(proc_tid) ? own_ids[proc_tid]
                                     : innermost_id(proc_path(absl::StrCat("task/", proc_tid, "/status")));
    proc_tids_[tid] = proc_tid;
  }
  std::erase(tids, 0);
  proc_tids_.erase(0);
  return tids;
}

std::string Host::thread_name(uint32_t tid) const {
  std::string name = final_count_ == 0 ? read_task_file(tid, "comm").value_or("") : "";
  if (name.ends_with('\n')) name.pop_back();
  return name;
}

const Function* Host::find_profiled(uint32_t index) const {
  const auto found = profiled_by_index_.find(index);
  return found != profiled_by_index_.end() ? found->second : nullptr;
}

std::span<uint64_t> Host::words_at(uint64_t offset, size_t count) {
  if (offset % 8 == 0 && offset >= sizeof(wire::Header) && offset <= memory_.size() &&
      count <= (memory_.size() - offset) / 8) {
    return {reinterpret_cast<uint64_t*>(memory_.data() + offset), count};
  }
  note_damage();
  return {};
}

void Host::announce_room(const Ring& ring) const {
  header().trace_progress.fetch_add(1);
  // The exchange orders the new position before the look at the flag.
  if (ring.shared->writer_waits.exchange(0) == 0) return;
  ring.shared->drains.fetch_add(1);
  base::futex_wake(ring.shared->drains);
}

bool Host::is_intact() {
  if (header().magic != wire::kMagic || header().end_magic != wire::kMagic) note_damage();
  return !damaged_;
}

void Host::read_new_blocks() {
  const uint64_t newest = header().newest_block.load(std::memory_order_acquire);
  std::vector<std::pair<wire::Block*, wire::Block>> found;
  for (uint64_t offset = newest; is_intact() && offset != newest_block_;) {
    constexpr size_t kOverhead = sizeof(wire::Block) + sizeof(wire::Guard);
    if (offset < sizeof(wire::Header) || offset % alignof(wire::Block) != 0 ||
        offset > memory_.size() - kOverhead || !seen_blocks_.insert(offset).second) {
      return note_damage();
    }
    auto* shared = reinterpret_cast<wire::Block*>(memory_.data() + offset);
    const wire::Block copy = *shared;
    if (copy.size % 8 != 0 || copy.size > std::min(kLargestBlock, memory_.size() - kOverhead - offset) ||
        !check(Guarded<char>{shared, copy.size})) {
      return note_damage();
    }
    found.emplace_back(shared, copy);
    offset = copy.previous;
  }
  newest_block_ = newest;
  for (auto block = found.rbegin(); block != found.rend() && !damaged_; ++block) {
    if (!add_block(*block->first, block->second)) note_damage();
  }
}

bool Host::add_block(wire::Block& shared, const wire::Block& copy) {
  switch (copy.kind) {
    case wire::BlockKind::ProfiledFunction:
    case wire::BlockKind::TracedFunction:
      return add_function(shared, copy);
    case wire::BlockKind::Thread:
      if (copy.size != sizeof(wire::ThreadSlot)) return false;
      slots.push_back({{&shared, copy.size}, copy.thread});
      return true;
    case wire::BlockKind::Tally:
      if (copy.size != sizeof(wire::Tally) || copy.thread >= wire::kMaxThreads ||
          find_profiled(copy.function) == nullptr)
        return false;
      tallies.push_back({{&shared, copy.size},
                         copy.thread,
                         find_profiled(copy.function),
                         spill_at(shared.payload<wire::Tally>()->spill)});
      return true;
    case wire::BlockKind::SampleRing:
      return add_ring(sample_rings, shared, copy.size);
    case wire::BlockKind::VerdictRing:
      return add_ring(verdict_rings, shared, copy.size);
    case wire::BlockKind::TraceRing:
      return add_ring(trace_rings, shared, copy.size);
    case wire::BlockKind::HeapTally:
      if (copy.size != sizeof(wire::HeapTally) || find_profiled(copy.function) == nullptr) return false;
      heap_tallies.push_back({{&shared, copy.size}, find_profiled(copy.function)});
      return true;
    case wire::BlockKind::HeapRing:
      return add_ring(heap_rings, shared, copy.size);
    case wire::BlockKind::Coroutines:
      coroutine_tables.push_back({{&shared, copy.size}});
      return true;
    case wire::BlockKind::Scratch:
      break;
  }
  return false;
}

std::span<const uint64_t> Host::spill_at(uint64_t offset) const {
  if (offset < sizeof(wire::Header) || offset % 8 != 0 || offset > memory_.size() - wire::kSpillSize)
    return {};
  return {reinterpret_cast<const uint64_t*>(memory_.data() + offset), wire::kBuckets};
}

bool Host::add_function(wire::Block& shared, const wire::Block& copy) {
  if (copy.size < sizeof(wire::FunctionInfo)) return false;
  Function function{copy.function, *shared.payload<wire::FunctionInfo>(), {}, {}, {}};
  const wire::FunctionInfo& info = function.info;
  if (uint64_t{info.name_size} + info.symbol_size + info.file_size > copy.size - sizeof info) return false;
  const char* text = shared.payload<char>() + sizeof info;
  function.name.assign(text, info.name_size);
  function.symbol.assign(text + info.name_size, info.symbol_size);
  if (const size_t mark = function.symbol.find('@'); mark != std::string::npos) {
    function.source = function.symbol.substr(mark + 1);
    function.symbol.resize(mark);
  }
  function.file.assign(text + info.name_size + info.symbol_size, info.file_size);
  // A file name must not come from garbage that arrived while it was being copied.
  if (!check(Guarded<char>{&shared, copy.size})) return false;
  if (copy.kind == wire::BlockKind::TracedFunction) {
    if (function.index >= wire::kMaxTracedFunctions) return false;
    traced.push_back(std::move(function));
    return true;
  }
  if (info.hz == 0 || info.hz > options::kMaxRate || find_profiled(function.index) != nullptr) return false;
  if (!learn_signal()) return false;
  if (profiled.empty()) setup_.earlier_cpu_ns = header().setup.earlier_cpu_ns;
  period_ns_ = std::min(period_ns_ != 0 ? period_ns_ : UINT64_MAX, base::kSecond / info.hz);
  if (info.wall != 0) wall_period_ns_ = wire::shorter_period(wall_period_ns_, base::kSecond / info.hz);
  follows_locks_ |= info.locks != 0;
  wants_all_threads_ |= info.all_threads != 0;
  profiled_by_index_[copy.function] = &profiled.emplace_back(std::move(function));
  return true;
}

bool Host::learn_signal() {
  const uint32_t signal = header().setup.signal;
  if (knows_signal_ || signal == 0 || signal > 64) return knows_signal_;
  setup_.signal = signal;
  return knows_signal_ = true;
}

void Host::wake_watcher() const {
  header().watcher_bell.fetch_add(1);
  base::futex_wake(header().watcher_bell);
}

void Host::ring_doorbell() const {
  header().doorbell.fetch_add(1);
  base::futex_wake(header().doorbell);
}

uint64_t Host::count_now() const {
  if (final_count_ != 0) return final_count_;
  if (setup_.counter == 0) return base::now_ns();
  if (!is_emulated()) return wire::read_counter();
  const double counts = static_cast<double>(base::now_ns() - setup_.origin_ns) / setup_.ns_per_count;
  return setup_.origin_count + static_cast<uint64_t>(std::min(counts, 1e18));
}

uint64_t Host::to_ns(uint64_t counts) const {
  return static_cast<uint64_t>(std::min(static_cast<double>(counts) * setup_.ns_per_count, 4e18));
}

uint64_t Host::to_counts(uint64_t ns) const {
  return static_cast<uint64_t>(static_cast<double>(ns) / setup_.ns_per_count);
}

void Host::stop_clock() { final_count_ = count_now(); }

std::string name_of(const wire::ThreadName& name) {
  const auto* text = reinterpret_cast<const char*>(&name);
  return {text, strnlen(text, sizeof name)};
}

}  // namespace nexus::collector
