// How often a thread with a perf event takes a tick. Ticks are there to find time in the kernel, where the event does
// not fire. So while its samples explain all but a 128th of the thread's clock, one tick in four will do.
#pragma once

#include <algorithm>
#include <cstdint>

namespace nexus::wire {

constexpr uint64_t kTicksInSlowPace = 4;

class TickPace {
 public:
  void start(uint64_t cpu_ns) {
    *this = {};
    read_at_ns_ = cpu_ns;
    hold_ns_ = kFirstHold;
    full_until_ns_ = cpu_ns + hold_ns_;
  }
  void add_perf_sample(uint64_t period_ns) { sampled_ns_ += period_ns; }

  void read_clock(uint64_t cpu_ns, uint64_t period_ns) {
    const uint64_t ran_ns = cpu_ns - std::min(cpu_ns, read_at_ns_);
    const uint64_t owed_ns = unexplained_ns_ + ran_ns - (ran_ns / 128);
    unexplained_ns_ = owed_ns - std::min(owed_ns, sampled_ns_);
    // Up to a period may yet go to the next sample.
    if (period_ns == 0 || unexplained_ns_ > period_ns + kTolerance) {
      // A thread that enters the kernel now and then soon stays at full pace from one time to the next.
      if (is_slow()) hold_ns_ = std::min(4 * hold_ns_, kLongestHold);
      full_until_ns_ = cpu_ns + hold_ns_;
      unexplained_ns_ = 0;
    }
    read_at_ns_ = cpu_ns;
    sampled_ns_ = 0;
  }

  [[nodiscard]] bool is_slow() const { return read_at_ns_ > full_until_ns_; }

 private:
  static constexpr uint64_t kTolerance = 250'000;
  static constexpr uint64_t kFirstHold = 125'000'000;
  static constexpr uint64_t kLongestHold = 64 * kFirstHold;

  // These are by the thread's CPU clock.
  uint64_t read_at_ns_;
  uint64_t full_until_ns_;
  uint64_t hold_ns_;
  uint64_t sampled_ns_;
  uint64_t unexplained_ns_;
};

}  // namespace nexus::wire
