// What `hz` means. A number fixes the period. With hz=auto it grows as samples pile up, or follows slower_than.
#pragma once

#include <algorithm>
#include <cstdint>

#include "base/system.h"
#include "options/values.h"
#include "wire/header.h"

namespace nexus::collector {

constexpr uint64_t kShortestAutoPeriod = base::kSecond / options::kAutoRate.hz;

// The period of hz=auto once `sampled_ns` have been sampled.
constexpr uint64_t auto_period_ns(uint64_t sampled_ns) {
  constexpr uint64_t kStep = 5 * base::kSecond;
  constexpr uint64_t kPeriods[] = {kShortestAutoPeriod, 2 * base::kMillisecond, 5 * base::kMillisecond,
                                   wire::kLongestPerfPeriod};
  return kPeriods[std::min<uint64_t>(sampled_ns / kStep, std::size(kPeriods) - 1)];
}

// With hz=auto, a call that may turn out slow is sampled at the shortest period for some seconds.
constexpr bool is_old_call(uint64_t age_ns, uint64_t slower_than_ns) {
  const uint64_t old_ns = std::max(slower_than_ns / 8, kShortestAutoPeriod);
  return age_ns >= old_ns && auto_period_ns(age_ns - old_ns) == kShortestAutoPeriod;
}

// The periods at which a process is sampled now, in CPU time.
struct Periods {
  uint64_t usual_ns = 0;
  uint64_t steady_ns = 0;  // of a source that cannot speed up for an old call
  uint64_t tick_ns = 0;    // from one of a thread's ticks to the next
};

// The rates that some functions or requests ask for. Each period is the shortest that any of them needs, or 0.
class Rates {
 public:
  void ask(options::Rate rate, uint64_t slower_than_ns = 0) {
    if (!rate.is_auto) fixed_ns_ = wire::shorter_period(fixed_ns_, base::kSecond / rate.hz);
    if (rate.is_auto) threshold_ns_ = wire::shorter_period(threshold_ns_, slower_than_ns);
    has_auto_ |= rate.is_auto && slower_than_ns == 0;
  }
  [[nodiscard]] Rates with(const Rates& more) const {
    Rates both;
    both.fixed_ns_ = wire::shorter_period(fixed_ns_, more.fixed_ns_);
    both.threshold_ns_ = wire::shorter_period(threshold_ns_, more.threshold_ns_);
    both.has_auto_ = has_auto_ || more.has_auto_;
    return both;
  }

  [[nodiscard]] bool has_old_calls() const { return threshold_ns_ != 0; }
  // The period outside old calls. A slow call lasts four of them, unless that would cost a long run too much.
  [[nodiscard]] uint64_t usual_period_ns(uint64_t sampled_ns) const {
    const uint64_t auto_ns = auto_period_ns(sampled_ns);
    const uint64_t period_ns = wire::shorter_period(fixed_ns_, has_auto_ ? auto_ns : 0);
    if (!has_old_calls()) return period_ns;
    const uint64_t least_ns = std::min(auto_ns, wire::kLongestPerfPeriod / 2);
    return wire::shorter_period(period_ns, std::clamp(threshold_ns_ / 4, least_ns, wire::kLongestPerfPeriod));
  }
  // The period of a source that cannot speed up for an old call.
  [[nodiscard]] uint64_t steady_period_ns(uint64_t sampled_ns) const {
    return wire::shorter_period(usual_period_ns(sampled_ns), has_old_calls() ? kShortestAutoPeriod : 0);
  }
  [[nodiscard]] uint64_t shortest_period_ns() const { return steady_period_ns(0); }

 private:
  uint64_t fixed_ns_ = 0;
  uint64_t threshold_ns_ = 0;  // the least slower_than beside hz=auto
  bool has_auto_ = false;      // without slower_than
};

}  // namespace nexus::collector
