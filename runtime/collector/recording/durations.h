// The durations of the calls that have ended in one tally, at one moment. They are counts.
#pragma once

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "collector/process/blocks.h"

namespace nexus::collector {

class Durations {
 public:
  // A copy during which the thread has moved its recent ones is made again.
  explicit Durations(const Tally& tally) : tally_(tally) {
    const wire::Tally& shared = *tally.shared;
    for (int tries = 0; tries < 4; ++tries) {
      total_ = load(shared.total);
      shortest_ = load(shared.min);
      std::ranges::transform(shared.buckets, buckets_.begin(), &wire::BucketCount::load);
      recent_.resize(std::min(load(shared.recent_count), wire::kRecentCalls));
      for (size_t i = 0; i < recent_.size(); ++i) recent_[i] = load(shared.recent[i]);
      if (load(shared.total) == total_) break;
    }
    for (const uint64_t duration : recent_) total_ += duration, shortest_ = std::min(shortest_, duration);
    for (const wire::SlowCall& call : shared.slowest) longest_ = std::max(longest_, load(call.duration));
  }

  [[nodiscard]] bool is_empty() const { return shortest_ > longest_ || longest_ > wire::kLongestDuration; }
  [[nodiscard]] uint64_t total() const { return total_; }
  [[nodiscard]] uint64_t shortest() const { return shortest_; }
  [[nodiscard]] uint64_t longest() const { return longest_; }

  // Calls visit(bucket, count). A bucket may come more than once.
  template <class Visit>
  void for_each_bucket(Visit visit) const {
    if (is_empty()) return;
    for (const uint64_t duration : recent_) visit(wire::bucket_of(duration), 1);
    for (const wire::BucketCount near : buckets_) {
      if (near.bucket() < wire::kBuckets && near.count() != 0) visit(near.bucket(), near.count());
    }
    // Reading a page of the spill makes it take memory.
    if (load(tally_.shared->has_spilled) == 0 || tally_.spill.empty()) return;
    for (size_t bucket = wire::bucket_of(shortest_); bucket <= wire::bucket_of(longest_); ++bucket) {
      if (const uint64_t count = load(tally_.spill[bucket]); count != 0) visit(bucket, count);
    }
  }

 private:
  // The program goes on writing while these are read.
  template <class Word>
  static Word load(const Word& word) {
    return __atomic_load_n(&word, __ATOMIC_ACQUIRE);
  }

  const Tally& tally_;
  uint64_t total_ = 0;
  uint64_t shortest_ = 0;
  uint64_t longest_ = 0;
  std::array<wire::BucketCount, wire::kNearBuckets> buckets_{};
  absl::InlinedVector<uint64_t, wire::kRecentCalls> recent_;
};

}  // namespace nexus::collector
