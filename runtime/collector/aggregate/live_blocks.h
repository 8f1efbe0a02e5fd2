// The sampled blocks that are in use, each with its accounts in the ledgers that want it. It holds nothing else for long.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <map>
#include <memory>
#include <random>

#include "collector/aggregate/heap_ledger.h"
#include "collector/aggregate/pending_calls.h"
#include "wire/heap.h"

namespace nexus::collector {

class LiveBlocks {
 public:
  // Takes every event, in order. After an allocation, each ledger that wants the block is named by one of the next two.
  void add(const wire::HeapEvent& event);
  void bill(uint64_t address, HeapLedger& ledger, SampleKey key);
  // For slower_than: it is billed once one of the calls is known to be slow.
  void hold(uint64_t address, HeapLedger& ledger, SampleKey key, const CallIds& calls);

  // Bills what is held for the calls that have been kept since.
  void bill_kept(const PendingCalls& calls);
  // Does so and makes room. Returns how many blocks had to go that may have mattered.
  uint64_t settle(PendingCalls& calls);
  // Before a ledger is destroyed.
  void forget(const HeapLedger& ledger);

 private:
  struct Claim {
    HeapLedger* ledger;
    std::shared_ptr<HeapLedger::Account> account;  // null while it is held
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
    HeapLedger* ledger;
    SampleKey key;
    CallIds calls;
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
