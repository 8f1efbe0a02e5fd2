// A thread that switches often does without its perf event, unless its ticks would give false shares.
#include "collector/accounting/switch_meter.h"

#include <gtest/gtest.h>

#include <functional>

#include "simulated_thread.h"

namespace nexus::collector {
namespace {

// A thread that runs and sleeps, while the collector reads its counters every 10 ms.
class Metered {
 public:
  explicit Metered(uint64_t seed) : random(seed), now_{random() % kTick}, meter_(now_, kTick) {}

  void run(uint64_t ns) {
    ++now_.switches;
    const uint64_t end_ns = now_.time_ns + ns;
    for (uint64_t tick_ns = ((now_.time_ns / kTick) + 1) * kTick; tick_ns <= end_ns; tick_ns += kTick)
      meter_.add_tick(tick_ns, static_cast<uint64_t>(kernel_share * static_cast<double>(now_.cpu_ns)));
    now_.time_ns = end_ns;
    now_.cpu_ns += ns;
    (meter_.prefers_ticks() ? on_ticks_ns : on_event_ns) += ns;
  }
  void sleep(uint64_t ns) {
    now_.time_ns += ns;
    if (now_.time_ns < meter_.latest().time_ns + (10 * kMs)) return;
    meter_.add_reading(now_);
    meter_.test_ticks();
  }
  // Other threads have its CPU until just after a tick.
  void queue() { be_preempted((2 * kTick) - (now_.time_ns % kTick) + kUs); }
  void be_preempted(uint64_t ns) {
    now_.queued_ns += ns;
    sleep(ns);
  }
  void sleep_until_multiple_of(uint64_t ns) { sleep(ns - (now_.time_ns % ns)); }
  uint64_t about(uint64_t ns) { return (ns / 2) + (random() % ns); }
  void repeat_for(uint64_t cpu_ns, const std::function<void()>& step) {
    on_ticks_ns = on_event_ns = 0;
    while (on_ticks_ns + on_event_ns < cpu_ns) step();
  }
  void switch_for(uint64_t cpu_ns, uint64_t run_ns, uint64_t sleep_ns) {
    repeat_for(cpu_ns, [&] { run(about(run_ns)), sleep(about(sleep_ns)); });
  }

  std::mt19937_64 random;
  double kernel_share = 0;
  uint64_t on_ticks_ns = 0;
  uint64_t on_event_ns = 0;

 private:
  SwitchReading now_;
  SwitchMeter meter_;
};

TEST(SwitchMeter, TakesTheEventFromThreadsThatHandOverAtOnce) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    Metered thread(seed);
    thread.switch_for(50 * kMs, 10 * kUs, 10 * kUs);
    EXPECT_LE(thread.on_event_ns, 6 * kMs) << seed;
  }
}

TEST(SwitchMeter, SeldomMistakesChanceForLockstep) {
  for (const uint64_t sleep_ns : {10 * kUs, 100 * kUs, 2 * kMs}) {
    Metered thread(sleep_ns);
    thread.switch_for(20'000 * kMs, 100 * kUs, sleep_ns);
    EXPECT_LT(thread.on_event_ns, thread.on_ticks_ns / 30) << sleep_ns;
  }
}

TEST(SwitchMeter, BearsWithRegularBurstsThatLastForManyTicks) {
  Metered thread(1);
  thread.repeat_for(2'000 * kMs, [&] {
    thread.sleep_until_multiple_of(92 * kMs);
    for (int step = 0; step < 1'600; ++step)
      thread.run(thread.about(10 * kUs)), thread.sleep(thread.about(10 * kUs));
  });
  EXPECT_LT(thread.on_event_ns, thread.on_ticks_ns / 20);
}

TEST(SwitchMeter, BearsWithTheTicksThatABusySchedulerHides) {
  Metered thread(1);
  thread.repeat_for(5'000 * kMs, [&] {
    thread.queue();
    for (uint64_t step = thread.about(200); step > 0; --step)
      thread.run(thread.about(10 * kUs)), thread.sleep(10 * kUs);
  });
  EXPECT_LT(thread.on_event_ns, thread.on_ticks_ns / 10);
}

TEST(SwitchMeter, LeavesTheEventToThreadsThatRunForLong) {
  Metered thread(1);
  thread.switch_for(2'000 * kMs, 600 * kUs, 100 * kUs);
  EXPECT_EQ(thread.on_ticks_ns, 0U);
  thread.switch_for(500 * kMs, 10 * kUs, 10 * kUs);
  EXPECT_LT(thread.on_event_ns, 25 * kMs);
  thread.switch_for(2'000 * kMs, 5 * kMs, 100 * kUs);
  EXPECT_LT(thread.on_ticks_ns, 50 * kMs);
}

TEST(SwitchMeter, GivesTheEventBackToAThreadThatIsOnlyPreempted) {
  Metered thread(1);
  const auto step = [&] { thread.run(thread.about(40 * kUs)), thread.be_preempted(thread.about(5 * kUs)); };
  thread.repeat_for(2'000 * kMs, step);
  EXPECT_LT(thread.on_ticks_ns, 100 * kMs);
}

// On one core, the thread that it wakes may take over at once, and answer before it has to wait.
TEST(SwitchMeter, TakesTheEventFromAThreadThatItsOwnWakesPreempt) {
  for (const auto& [run_ns, kernel_share] : {std::pair(60 * kUs, 0.8), std::pair(20 * kUs, 0.1)}) {
    Metered thread(1);
    thread.kernel_share = kernel_share;
    thread.repeat_for(2'000 * kMs,
                      [&] { thread.run(thread.about(run_ns)), thread.be_preempted(thread.about(4 * kUs)); });
    EXPECT_LT(thread.on_event_ns, thread.on_ticks_ns / 20) << run_ns;
  }
}

TEST(SwitchMeter, LeavesTheEventToLoopsThatKeepStepWithTheTick) {
  for (const uint64_t period_ns : {200 * kUs, 500 * kUs, kMs, 2'500 * kUs, 3 * kMs}) {
    for (const uint64_t delay_ns : {0 * kUs, 60 * kUs, 120 * kUs}) {
      Metered thread(1);
      // Ticks meet the work always or never.
      thread.repeat_for(1'000 * kMs, [&] {
        thread.sleep_until_multiple_of(period_ns);
        thread.sleep(period_ns - delay_ns);
        thread.run(100 * kUs);
      });
      EXPECT_EQ(thread.on_ticks_ns, 0U) << period_ns << ", " << delay_ns;
    }
  }
}

// As many ticks meet this thread as its CPU time should bring, but they all meet the same three places.
TEST(SwitchMeter, GivesTheEventBackToFramesFullOfSwitches) {
  Metered thread(1);
  thread.switch_for(100 * kMs, 10 * kUs, 10 * kUs);
  thread.repeat_for(3'000 * kMs, [&] {
    thread.sleep_until_multiple_of(20 * kMs);
    thread.sleep(2 * kMs);
    for (int step = 0; step < 600; ++step)
      thread.run(thread.about(10 * kUs)), thread.sleep(thread.about(10 * kUs));
  });
  EXPECT_LT(thread.on_ticks_ns, 300 * kMs);
  thread.switch_for(3'000 * kMs, 10 * kUs, 10 * kUs);
  EXPECT_GT(thread.on_ticks_ns, 1'500 * kMs);
}

}  // namespace
}  // namespace nexus::collector
