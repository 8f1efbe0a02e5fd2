// Chooses allocations by their bytes, so that every size and caller gets its share on average.
//
// The stream of bytes is cut into stretches of one interval, and each has one point at a random place. An allocation
// stands for one interval per point that it covers. No loop can keep step with that, and unlike with exponential gaps
// the sum of any run of allocations is right to within an interval at each end. A block that fills an interval stands
// for itself. It takes integers alone, since malloc must leave the floating-point flags as they are.
#pragma once

#include <algorithm>
#include <cstdint>

#include "probe/core/random.h"

namespace nexus::probe {

// The length of a stretch, in units of which one byte has `rate`. So a higher rate samples more often.
constexpr uint64_t kStretch = uint64_t{1} << 48;
constexpr uint64_t rate_for(uint64_t interval) { return kStretch / interval; }
constexpr uint64_t kEveryAllocation = rate_for(1);

// All zero is a sampler at the start of a stretch.
class ByteSampler {
 public:
  struct Choice {
    uint64_t weight;  // 0 if the allocation is passed over
    // Only now may the rate react to earlier choices. In mid-stretch, or to this one, it would bias the weights.
    bool may_change_rate;
  };

  void seed(uint64_t seed) { random_ ^= seed; }

  // Takes in an allocation if there is nothing to decide. After false, `choose` has to.
  [[gnu::always_inline]] bool passes_over(uint64_t size, uint64_t rate) {
    // An empty block would have no length, and that of a large one could overflow.
    const uint64_t length = size * rate;
    if (size - 1 >= UINT64_MAX / kStretch || length >= left_) return false;
    left_ -= length;
    return true;
  }

  Choice choose(uint64_t size, uint64_t rate) {
    size = std::max<uint64_t>(size, 1);
    uint64_t length = 0;
    if (__builtin_mul_overflow(size, rate, &length) || length >= kStretch) return {size, true};
    // A signal handler may allocate meanwhile, and must find a state that makes sense.
    uint64_t left = left_;
    uint64_t after_point = after_point_;
    Choice choice{0, false};
    while (length >= left) {
      length -= left;
      if (after_point != 0) {
        choice.weight += kStretch / std::max<uint64_t>(rate, 1);
        left = after_point;
        after_point = 0;
      } else {
        choice.may_change_rate = true;
        left = next_random(random_) % kStretch;
        after_point = kStretch - left;
      }
    }
    left_ = left - length;
    after_point_ = after_point;
    return choice;
  }

 private:
  uint64_t left_;         // to the stretch's point, or once that is passed to its end
  uint64_t after_point_;  // the rest of the stretch; 0 once the point is passed
  uint64_t random_;
};

}  // namespace nexus::probe
