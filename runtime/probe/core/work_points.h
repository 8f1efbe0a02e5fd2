// The points in one counter's work at which a stack is taken.
//
// The work is cut into stretches, and each has one point at a pseudo-random place. A stack stands for the stretches whose
// points it has passed. So the same work gives the same stacks, and no loop keeps step with them. The stretches grow, so
// that the number of stacks follows the square root of the work.
#pragma once

#include <algorithm>
#include <cstdint>

#include "probe/core/random.h"

namespace nexus::probe {

// Tells a thread from the others in a way that repeats from run to run. The first thread's is all zero.
struct Lineage {
  uint64_t seed;
  uint32_t rank;  // about how many threads were made before it
  uint32_t children;

  Lineage next_child() {
    uint64_t state = seed + ++children;
    return {next_random(state), rank + children, 0};
  }
};

class WorkPoints {
 public:
  // Later threads begin with longer stretches, or a program of many brief threads would take stacks all the time.
  WorkPoints(const Lineage& thread, uint64_t counter)
      : stretch_(kFirstStretch * std::min(uint64_t{thread.rank} + 1, kLongestFirstStretch / kFirstStretch)),
        random_(thread.seed + counter) {}

  // The work from the last point, or from the start, to the next point.
  uint64_t next_gap() {
    stretch_ += std::min(stretch_ / kGrowth, kLongestStep);
    const uint64_t point = next_random(random_) % stretch_;
    const uint64_t gap = after_point_ + point;
    after_point_ = stretch_ - point;
    return gap;
  }

  // `left` is the work until the next point. Moves it beyond the points that are passed, and returns what they stand for.
  uint64_t pass(int64_t& left) {
    uint64_t weight = 0;
    for (; left < 0; left += static_cast<int64_t>(next_gap())) weight += stretch_;
    return weight;
  }

 private:
  static constexpr uint64_t kFirstStretch = 2048;
  static constexpr uint64_t kLongestFirstStretch = 1 << 20;
  static constexpr uint64_t kGrowth = 32;
  static constexpr uint64_t kLongestStep = 1024;

  uint64_t stretch_;
  uint64_t after_point_ = 0;
  uint64_t random_;
};

}  // namespace nexus::probe
