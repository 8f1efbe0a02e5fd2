// Turns a thread's signals into weights that add up to its CPU clock.
//
// A perf event fires in user code only, and bills one period. What the clock shows beyond that was spent in the
// kernel, and goes to the next scheduler tick that lands there. Without a perf event, ticks bill everything.
#pragma once

#include <algorithm>
#include <cstdint>

#include "wire/header.h"

namespace nexus::probe {

// CPU time can seem to step back after a guess; see cpu_time_guess.h.
constexpr uint64_t since(uint64_t earlier, uint64_t later) { return later - std::min(earlier, later); }

class Billing {
 public:
  // All in nanoseconds. `user` and `system` advance by whole ticks.
  struct Clocks {
    uint64_t exact;
    uint64_t user;
    uint64_t system;
  };

  void start(const Clocks& now) {
    billed_ = now.exact;
    last_tick_ = now;
    last_signal_ = now.exact;
    advance_ = 0;
    fresh_ = true;
  }
  [[nodiscard]] uint64_t last_signal() const { return last_signal_; }

  [[nodiscard]] bool misses_ticks(uint64_t interval) const {
    return since(last_tick_.exact, last_signal_) > kPatience * interval;
  }

  // The collector has reported the time up to there.
  void skip_to(uint64_t exact) {
    if (exact != 0 && owed(exact) > 0) billed_ = exact;
  }

  uint64_t on_perf(uint64_t exact, uint64_t period, uint64_t interval) {
    longest_gap_ = std::max(longest_gap_, since(last_signal_, exact));
    last_signal_ = exact;
    billed_ += advance_;
    advance_ = 0;
    // Half a period of slack keeps jitter from shaving the weights.
    const auto most = static_cast<int64_t>(fresh_ ? 2 * period : period);
    int64_t weight = std::clamp<int64_t>(owed(exact) + static_cast<int64_t>(period / 2), 0, most);
    // On a busy machine a thread can run between ticks for good. Its kernel time then goes to the user code
    // that follows it, instead of piling up for one stack or for none.
    const uint64_t patience = kPatience * interval;
    if (misses_ticks(interval) && longest_gap_ <= patience)
      weight = std::max(weight, owed(exact) - static_cast<int64_t>(patience));
    return bill(exact, weight);
  }

  // For a thread that could not get a timer: kernel time goes to the next stack in user code.
  uint64_t on_perf_alone(uint64_t exact, uint64_t interval) {
    if (since(last_signal_, exact) > kPatience * interval) billed_ = exact - interval;
    return bill(exact, owed(exact));
  }

  // `interval` is the CPU time between ticks; `perf_period` is 0 without a perf event.
  uint64_t on_tick(const Clocks& now, uint64_t interval, uint64_t perf_period) {
    const bool in_kernel = now.system > last_tick_.system;
    // User time without signals means that they were blocked. A little of it goes to the stack that unblocks them,
    // and the collector reports more.
    const uint64_t blocked_for =
        std::min(now.user - last_tick_.user, std::max(longest_gap_, since(last_signal_, now.exact)));
    if (blocked_for > kPatience * interval) skip_to(now.exact - interval);
    last_tick_ = now;
    longest_gap_ = 0;
    int64_t weight = owed(now.exact);
    if (perf_period != 0) {
      const bool overdue = blocked_for > interval || weight > static_cast<int64_t>(kPatience * interval);
      return bill(now.exact, in_kernel || overdue ? weight - static_cast<int64_t>(perf_period / 2) : 0);
    }
    // A thread that lives for less than a tick meets one by chance, and then stands for those that did not.
    if (fresh_ && weight < static_cast<int64_t>(interval)) {
      advance_ = interval - static_cast<uint64_t>(weight);
      billed_ -= advance_;
      weight = static_cast<int64_t>(interval);
    }
    return bill(now.exact, weight);
  }

 private:
  static constexpr uint64_t kPatience = wire::kPatientTicks;

  [[nodiscard]] int64_t owed(uint64_t exact) const { return static_cast<int64_t>(exact - billed_); }

  uint64_t bill(uint64_t exact, int64_t weight) {
    last_signal_ = exact;
    if (weight <= 0) return 0;
    fresh_ = false;
    billed_ += static_cast<uint64_t>(weight);
    return static_cast<uint64_t>(weight);
  }

  uint64_t billed_ = 0;
  uint64_t last_signal_ = 0;
  uint64_t longest_gap_ = 0;  // between two signals, since the last tick
  uint64_t advance_ = 0;
  Clocks last_tick_{};
  bool fresh_ = false;
};

}  // namespace nexus::probe
