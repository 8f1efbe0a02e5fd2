// The sampled blocks of memory that are in use, so that a free can be taken off the rows that have the allocation.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <map>
#include <random>

#include "collector/recording/pending_calls.h"
#include "wire/heap.h"

namespace nexus::collector {

class LiveBlocks {
 public:
  // Takes every event, in order. After an allocation, bill() names each recording that wants the block.
  void add(const wire::HeapEvent& event);
  // If the choice awaits calls, the block is held until one of them is known to be slow.
  void bill(uint64_t address, Recording& recording, Selection::Choice choice);
  // Bills what is held for the calls that have been kept since.
  void bill_kept(const PendingCalls& calls);

  [[nodiscard]] bool is_crowded() const { return held_.size() > kMostHeld; }
  // If it is crowded, drops the oldest held blocks. Returns how many of those were of calls that are open.
  uint64_t make_room(const absl::flat_hash_set<CallId>& open);
  // This comes before a recording is destroyed.
  void forget(const Recording& recording);

 private:
  static constexpr size_t kMostHeld = 32768;
  struct Claim {
    Recording* recording;
    Sums::RowHandle row;  // null while it is held
    uint64_t held_as;
  };
  struct Block {
    HeapAmount amount;
    absl::InlinedVector<Claim, 1> claims;
  };
  struct Resized {
    uint64_t address = 0;
    uint64_t number = 0;
    Block block;
  };
  // Its key in held_ and `freed_at` are numbers of events.
  struct Held {
    Recording* recording;
    Selection::Choice choice;
    uint64_t address;
    HeapAmount amount;
    uint64_t freed_at = 0;
  };

  HeapAmount amount_of(const wire::HeapEvent& allocation);
  Block release(uint64_t address);
  void begin_resize(const wire::HeapEvent& event);
  void restore(const wire::HeapEvent& event);
  void write_off_all();

  absl::flat_hash_map<uint64_t, Block> blocks_;
  absl::flat_hash_map<uint64_t, Resized> resized_;  // by thread: its latest, in case realloc fails
  uint64_t resizes_ = 0;
  std::map<uint64_t, Held> held_;
  uint64_t events_ = 0;
  uint64_t kept_calls_ = 0;
  std::mt19937_64 random_;  // NOLINT(cert-msc32-c,cert-msc51-cpp)
};

}  // namespace nexus::collector
