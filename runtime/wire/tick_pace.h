// How often a thread with a perf event takes a tick. Ticks are there to find time in the kernel, where the event does
// not fire. So while its samples explain all but a 128th of the thread's clock, one tick in four will do. A perf
// sample then asks for each, and reads the tick counts, so that the next reading shows what that one tick has met.
#pragma once

#include <algorithm>
#include <cstdint>

#include "wire/record.h"

namespace nexus::wire {

constexpr uint64_t kSkippedTicks = 3;
// No perf sample comes during a long system call, so the timer is set for this many ticks meanwhile.
constexpr uint64_t kTicksUntilTimeout = kSkippedTicks + 2;

class TickPace {
 public:
  void start(uint64_t cpu_ns) {
    *this = {};
    read_at_ns_ = cpu_ns;
    hold_ns_ = kFirstHold;
    full_until_ns_ = cpu_ns + hold_ns_;
  }
  // `cpu_ns` is kUnread if the sample has come on time. Returns whether the next tick is wanted, after some were skipped.
  bool add_perf_sample(uint64_t cpu_ns, uint64_t period_ns) {
    sampled_ns_ += period_ns;
    if (cpu_ns != kUnread) read_clock(cpu_ns, period_ns);
    if (!is_skipping()) return false;
    skipping_ns_ -= is_slow() ? std::min(skipping_ns_, period_ns) : skipping_ns_;
    return !is_skipping();
  }

  void add_tick(uint64_t cpu_ns, const Intervals& intervals) {
    read_clock(cpu_ns, intervals.perf_ns);
    // A perf sample must ask for the next tick before the timer runs out, however long its period is.
    const uint64_t all_ns = (kSkippedTicks + 1) * intervals.tick_ns;
    skipping_ns_ =
        is_slow() ? all_ns - std::min(std::max(intervals.tick_ns, intervals.perf_ns), all_ns - 1) : 0;
  }
  [[nodiscard]] bool is_skipping() const { return skipping_ns_ != 0; }

 private:
  [[nodiscard]] bool is_slow() const { return read_at_ns_ > full_until_ns_; }

  void read_clock(uint64_t cpu_ns, uint64_t period_ns) {
    const uint64_t ran_ns = cpu_ns - std::min(cpu_ns, read_at_ns_);
    const uint64_t owed_ns = unexplained_ns_ + ran_ns - (ran_ns / 128);
    unexplained_ns_ = owed_ns - std::min(owed_ns, sampled_ns_);
    // Two periods prove no kernel time: one may belong to the next sample, and sampling itself loses one now and then.
    if (period_ns == 0 || unexplained_ns_ > (2 * period_ns) + kTolerance) {
      // A thread that enters the kernel now and then soon stays at full pace from one time to the next.
      if (is_slow()) hold_ns_ = std::min(4 * hold_ns_, kLongestHold);
      full_until_ns_ = cpu_ns + hold_ns_;
      unexplained_ns_ = 0;
    }
    read_at_ns_ = cpu_ns;
    sampled_ns_ = 0;
  }

  static constexpr uint64_t kTolerance = 250'000;
  static constexpr uint64_t kFirstHold = 125'000'000;
  static constexpr uint64_t kLongestHold = 64 * kFirstHold;

  // These are by the thread's CPU clock.
  uint64_t read_at_ns_;
  uint64_t full_until_ns_;
  uint64_t hold_ns_;
  uint64_t sampled_ns_;
  uint64_t unexplained_ns_;
  uint64_t skipping_ns_;
};

}  // namespace nexus::wire
