#include "collector/accounting/switch_meter.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>

#include "collector/accounting/arithmetic.h"

namespace nexus::collector {
namespace {

constexpr uint64_t kEnoughSwitches = 32;
constexpr uint64_t kVeryShortRun = kShortRun / 2;
// A run this short is most likely ended by the thread's own wake of another, and an event would slow it by a tenth.
constexpr uint64_t kHandOverRun = kShortRun / 8;
// No timer paces a loop this fast, and its event would take a large part of a core, so it does not wait for a test.
constexpr uint64_t kHurriedSwitch = 80'000;

// These are in ticks that the thread's CPU time should have brought.
constexpr uint64_t kLongestDrought = 7;
constexpr uint64_t kLongestDroughtInQueue = 10;
constexpr uint64_t kShortTest = 16;
constexpr uint64_t kWholeTest = 128;

// In ticks of the kernel. A longer cycle with brief work shows in its divisors, and other work is met at many points.
constexpr uint64_t kLongestCycle = 8;

// Twice the logarithm of how much likelier a count is under its own mean than under the expected one.
double deviance(double count, double expected) {
  return 2 * ((count != 0 ? count * std::log(count / expected) : 0) - count + expected);
}

}  // namespace

void SwitchMeter::add_reading(const SwitchReading& reading) {
  latest_ = reading;
  const uint64_t ran_ns = above(reading.cpu_ns, counted_from_.cpu_ns);
  const uint64_t switches = above(reading.switches, counted_from_.switches);
  const bool is_often = switches >= kEnoughSwitches && ran_ns < switches * kShortRun;
  if (!is_often && ran_ns < 2 * kEnoughSwitches * kShortRun) return;
  if (is_often && !switches_often_) begin_test();
  // A thread near the limit must not change sides at each reading.
  switches_often_ = is_often || (switches_often_ && ran_ns < 2 * switches * kShortRun);
  if (ticks_ == Ticks::Untested && above(reading.time_ns, counted_from_.time_ns) < switches * kHurriedSwitch)
    ticks_ = Ticks::Fair;
  // Its next loop may have another pace.
  if (!switches_often_ && ticks_ == Ticks::Fair) ticks_ = Ticks::Untested;
  counted_from_ = reading;
}

void SwitchMeter::begin_test() {
  tested_from_ = latest_;
  tick_times_ns_.clear();
  ticked_at_cpu_ns_ = latest_.cpu_ns;
  known_ticks_ = 0;
  next_verdict_ = kShortTest;
}

void SwitchMeter::add_tick(uint64_t time_ns, uint64_t system_ns) {
  if (!switches_often_ || time_ns < tested_from_.time_ns || tick_times_ns_.size() >= 16 * kWholeTest) return;
  if (tick_times_ns_.empty()) first_system_ns_ = system_ns;
  last_system_ns_ = system_ns;
  tick_times_ns_.push_back(time_ns);
}

// A thread that queues for its CPU runs when the scheduler lets it. That is often just after a tick, so it meets fewer
// of them, but no particular part of its work does.
bool SwitchMeter::queues() const {
  return 4 * above(latest_.queued_ns, tested_from_.queued_ns) >
         3 * above(latest_.cpu_ns, tested_from_.cpu_ns);
}

// Other programs make this thread switch, since it never sleeps and hardly enters the kernel. Ticks meet it whatever it does,
// so their number cannot show whether its work keeps step with them.
bool SwitchMeter::is_only_preempted() const {
  const uint64_t ran_ns = above(latest_.cpu_ns, tested_from_.cpu_ns);
  const uint64_t awake_ns = ran_ns + above(latest_.queued_ns, tested_from_.queued_ns);
  return !tick_times_ns_.empty() && ran_ns > above(latest_.switches, tested_from_.switches) * kHandOverRun &&
         16 * above(latest_.time_ns, tested_from_.time_ns + awake_ns) < ran_ns &&
         4 * above(last_system_ns_, first_system_ns_) < ran_ns;
}

// If a loop repeats after some number of the kernel's ticks, each place in that cycle meets the thread always or never,
// whereas by chance each has the same share of its CPU time. Chance alone gives more than 1 once in some million tests.
double SwitchMeter::unfairness() const {
  const auto in_ticks = [this](uint64_t ns) {
    return static_cast<double>(ns) / static_cast<double>(tick_ns_);
  };
  const double due = in_ticks(latest_.cpu_ns - tested_from_.cpu_ns);
  const auto met = static_cast<double>(tick_times_ns_.size());
  const double expected = queues() && met > due / 16 ? std::min(met, due) : due;
  const double elapsed = std::max(in_ticks(above(latest_.time_ns, tested_from_.time_ns)), due);
  // The busier the thread, the less its counts vary.
  const double variance = std::max(1 - (expected / elapsed), 0.25);
  double worst = 0;
  for (uint64_t cycle = 1; cycle <= kLongestCycle && static_cast<double>(4 * cycle) <= elapsed; ++cycle) {
    std::array<uint32_t, kLongestCycle> counts{};
    for (const uint64_t time_ns : tick_times_ns_)
      ++counts[(above(time_ns, tick_times_ns_.front()) + (tick_ns_ / 2)) / tick_ns_ % cycle];
    const auto places = static_cast<double>(cycle);
    double sum = 0;
    for (const uint32_t count : std::span(counts).first(cycle)) sum += deviance(count, expected / places);
    worst = std::max(worst, ((sum / variance) - places) / ((5 * std::sqrt(2 * places)) + 18));
  }
  return worst;
}

void SwitchMeter::test_ticks() {
  if (!switches_often_) return;
  if (std::exchange(known_ticks_, tick_times_ns_.size()) != tick_times_ns_.size())
    ticked_at_cpu_ns_ = latest_.cpu_ns;
  const uint64_t drought_ns = (queues() ? kLongestDroughtInQueue : kLongestDrought) * tick_ns_;
  if (ticks_ == Ticks::Fair && latest_.cpu_ns > ticked_at_cpu_ns_ + drought_ns) {
    ticks_ = Ticks::Doubtful;
    return begin_test();
  }
  const uint64_t expected = above(latest_.cpu_ns, tested_from_.cpu_ns) / tick_ns_;
  if (expected < next_verdict_) return;
  next_verdict_ = expected + (expected / 3);
  // In a queue, a lack of ticks says nothing of lockstep. Only a thread whose event costs much takes that risk.
  const bool takes_risk = above(latest_.cpu_ns, tested_from_.cpu_ns) <
                          above(latest_.switches, tested_from_.switches) * kVeryShortRun;
  const double score = (queues() && !takes_risk) || is_only_preempted() ? 2 : unfairness();
  if (score > 1) {
    ticks_ = Ticks::Unfair;
  } else if (expected >= kWholeTest || (ticks_ != Ticks::Unfair && score < 0.3)) {
    ticks_ = Ticks::Fair;
  }
  if (score > 1 || expected >= kWholeTest) begin_test();
}

}  // namespace nexus::collector
