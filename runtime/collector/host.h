// The profiled process as its shared memory shows it. Nothing read from there is trusted.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <dirent.h>

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/system.h"
#include "wire/blocks.h"
#include "wire/coroutine.h"
#include "wire/header.h"
#include "wire/heap.h"
#include "wire/ring.h"

namespace nexus::collector {

// A block's payload, with the size that it had when it was found.
template <class Payload>
struct Guarded {
  wire::Block* block;
  size_t size;

  Payload* operator->() const { return block->payload<Payload>(); }
  Payload& operator*() const { return *block->payload<Payload>(); }
  [[nodiscard]] bool intact() const { return block->front.intact() && block->back(size).intact(); }
};

struct Function {
  uint32_t index;
  wire::FunctionInfo info;
  std::string name;
  std::string symbol;
  std::string file;
  std::string source{};  // the file that defines it, if it is local to that
};

struct Tally {
  Guarded<wire::Tally> shared;
  uint32_t slot;
  const Function* function;
  std::span<const uint64_t> spill;  // empty for a function that is not timed
};

struct HeapTally {
  Guarded<wire::HeapTally> shared;
  const Function* function;
};

struct CoroutineTable {
  Guarded<wire::CoroutineEntry> shared;

  [[nodiscard]] std::span<wire::CoroutineEntry> entries() const {
    return {&*shared, shared.size / sizeof(wire::CoroutineEntry)};
  }
};

struct Slot {
  Guarded<wire::ThreadSlot> shared;
  uint32_t number;
};

struct Ring {
  Guarded<wire::Ring> shared;
  wire::RingReader reader;
};

class Host {
 public:
  // `memory` starts with a header of this version.
  explicit Host(std::span<std::byte> memory);

  [[nodiscard]] wire::Header& header() const { return *reinterpret_cast<wire::Header*>(memory_.data()); }
  [[nodiscard]] std::span<std::byte> memory() const { return memory_; }
  [[nodiscard]] const wire::Setup& setup() const { return setup_; }
  [[nodiscard]] bool is_emulated() const;
  [[nodiscard]] bool is_confined() const { return header().is_confined.load() != 0; }
  [[nodiscard]] bool listens() const { return setup_.listen.kind != wire::ListenAddress::Kind::None; }
  [[nodiscard]] std::string proc_path(std::string_view name) const;
  // These three take and give the ids that the program itself sees.
  [[nodiscard]] base::Descriptor open_task_file(uint32_t tid, std::string_view name) const;
  [[nodiscard]] std::optional<std::string> read_task_file(uint32_t tid, std::string_view name) const;
  [[nodiscard]] std::vector<uint32_t> list_threads() const;
  // The name is empty if the thread is gone.
  [[nodiscard]] std::string thread_name(uint32_t tid) const;

  // Learns of the blocks published since the last call. The lists below only grow.
  void read_new_blocks();
  std::deque<Function> profiled;
  std::deque<Function> traced;
  std::vector<Tally> tallies;
  std::deque<Slot> slots;
  std::deque<Ring> sample_rings;
  std::deque<Ring> verdict_rings;
  std::deque<Ring> trace_rings;
  std::vector<HeapTally> heap_tallies;
  std::deque<Ring> heap_rings;
  std::vector<CoroutineTable> coroutine_tables;
  // Tells a writer that may be waiting that there is room in its ring now.
  void announce_room(const Ring& ring) const;
  [[nodiscard]] const Function* find_profiled(uint32_t index) const;
  // The fastest rate that any function or open window asks for, as a period, or 0.
  [[nodiscard]] uint64_t period_ns() const { return wire::shorter_period(period_ns_, window_period_ns_); }
  // That of the functions with clock=wall alone.
  [[nodiscard]] uint64_t wall_period_ns() const { return wall_period_ns_; }
  [[nodiscard]] bool follows_locks() const { return follows_locks_; }
  [[nodiscard]] bool wants_all_threads() const { return wants_all_threads_ || has_window(); }
  // Whether a request wants samples. Its windows' scopes have functions too, which are in no list and have no name.
  [[nodiscard]] bool has_window() const { return window_period_ns_ != 0; }
  void set_window_period(uint64_t period_ns) { window_period_ns_ = period_ns; }
  // Reads the signal that the probe has settled on. False if it is none.
  bool learn_signal();
  // These two end the sleep of the session's watcher and of its own thread.
  void wake_watcher() const;
  void ring_doorbell() const;

  // `count` words of the shared memory from `offset` on. Empty, and counted as damage, if they are not all there.
  std::span<uint64_t> words_at(uint64_t offset, size_t count);

  // Once the program has overwritten anything, nothing more is read.
  bool is_intact();
  void note_damage() { damaged_ = true; }
  template <class Payload>
  bool check(const Guarded<Payload>& block) {
    if (!block.intact()) note_damage();
    return !damaged_;
  }

  // The clock that times calls. It stands still once the process has ended.
  [[nodiscard]] uint64_t count_now() const;
  [[nodiscard]] uint64_t to_ns(uint64_t counts) const;
  [[nodiscard]] uint64_t to_counts(uint64_t ns) const;
  void stop_clock();
  [[nodiscard]] bool is_gone() const { return final_count_ != 0; }

 private:
  bool add_block(wire::Block& shared, const wire::Block& copy);
  [[nodiscard]] std::span<const uint64_t> spill_at(uint64_t offset) const;
  bool add_function(wire::Block& shared, const wire::Block& copy);

  std::span<std::byte> memory_;
  wire::Setup setup_;
  uint64_t newest_block_ = 0;
  absl::flat_hash_set<uint64_t> seen_blocks_;
  absl::flat_hash_map<uint32_t, const Function*> profiled_by_index_;
  Function window_functions_[2];
  bool knows_signal_ = false;
  uint64_t period_ns_ = 0;
  uint64_t window_period_ns_ = 0;
  uint64_t wall_period_ns_ = 0;
  bool wants_all_threads_ = false;
  bool follows_locks_ = false;
  // Opening it costs more than listing it.
  mutable std::unique_ptr<DIR, int (*)(DIR*)> task_folder_{nullptr, closedir};
  // Where /proc belongs to an outer PID namespace: the number that it has for each of the program's threads.
  mutable absl::flat_hash_map<uint32_t, uint32_t> proc_tids_;
  bool damaged_ = false;
  uint64_t final_count_ = 0;
};

std::string name_of(const wire::ThreadName& name);

}  // namespace nexus::collector
