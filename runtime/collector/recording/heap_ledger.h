// Keeps the values of memory in a recording's sums: what is in use, and what was in use when the total was highest.
#pragma once

#include <absl/container/flat_hash_set.h>

#include "collector/recording/sums.h"

namespace nexus::collector {

// What a sampled block stands for.
struct HeapAmount {
  uint64_t objects = 0;
  uint64_t bytes = 0;
};

class HeapLedger {
 public:
  explicit HeapLedger(Sums& sums) : sums_(sums) {}

  // The block is in use from now on, or no longer.
  void acquire(uint32_t row, HeapAmount amount);
  void release(uint32_t row, HeapAmount amount);
  // Nobody can tell any more whether the block is in use.
  void write_off(uint32_t row, HeapAmount amount);
  // This must follow each rewrite of the sums.
  void find_changed_rows();

  bool take_has_changed() { return std::exchange(has_changed_, false); }
  void add_notes(std::vector<std::string>& notes) const;

 private:
  void change(uint32_t row, int64_t objects, int64_t bytes);

  Sums& sums_;
  absl::flat_hash_set<uint32_t> changed_since_peak_;  // a new peak need visit only these rows
  int64_t in_use_ = 0;
  int64_t peak_ = 0;
  uint64_t written_off_ = 0;
  uint64_t coarsest_ = 0;  // the most bytes that a sample of several blocks has stood for
  bool has_changed_ = false;
};

}  // namespace nexus::collector
