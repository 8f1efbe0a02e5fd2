// One file's memory by stack: what was allocated, what is in use, and what was in use when that sum was highest.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "collector/aggregate/delta.h"

namespace nexus::collector {

// What a sampled block stands for.
struct HeapAmount {
  uint64_t objects = 0;
  uint64_t bytes = 0;
};

class HeapLedger {
 public:
  struct Account {
    HeapAmount allocated;  // since the last delta
    HeapAmount in_use;
    // Each new peak would have to visit every account. Instead, one that has not changed since the latest peak has its
    // share of it in `in_use`, and saves that here before it changes.
    uint64_t at_peak = 0;
    uint64_t peak_number = 0;
  };

  // Adds the five types of memory after those of time.
  static void extend(Layout& layout);

  // The account lasts at least as long as it is held.
  std::shared_ptr<Account> allocate(SampleKey key, HeapAmount amount);
  void release(Account& account, HeapAmount amount);
  // Undoes a release.
  void restore(Account& account, HeapAmount amount);
  // Nobody can tell any more whether the block is in use.
  void write_off(Account& account, HeapAmount amount);

  // The delta's layout has been extended.
  void add_to(Delta& delta);

 private:
  void save_share_of_peak(Account& account) const;

  absl::flat_hash_map<SampleKey, std::shared_ptr<Account>> accounts_;
  uint64_t in_use_ = 0;
  uint64_t peak_ = 0;
  uint64_t peak_number_ = 0;
  uint64_t written_off_ = 0;
  uint64_t coarsest_ = 0;  // the most bytes that a sample of several blocks has stood for
  bool changed_ = false;
};

}  // namespace nexus::collector
