// Simulated threads: what their signals bill must add up to their CPU time, and land where it was spent.
#include "probe/cpu/billing.h"

#include <gtest/gtest.h>

#include <random>

namespace nexus::probe {
namespace {

constexpr uint64_t kStep = 10'000;
constexpr uint64_t kPeriod = 100'000;
constexpr uint64_t kTick = 4'000'000;
constexpr uint64_t kSecond = 1'000'000'000;

enum class Mode : uint8_t { User, Kernel };

struct Thread {
  Thread(bool perf, bool timer, uint64_t tick_phase = 0) : perf(perf), timer(timer), tick_phase(tick_phase) {
    billing.start(clocks);
  }

  void run(Mode mode, uint64_t ns) {
    uint64_t& billed = mode == Mode::User ? billed_user : billed_kernel;
    if (mode == Mode::Kernel) spent_in_kernel += ns;
    for (const uint64_t end = clocks.exact + ns; clocks.exact < end;) {
      clocks.exact += kStep;
      if (perf && !blocks_signals && mode == Mode::User && clocks.exact % kPeriod == 0) {
        billed += timer ? billing.on_perf(clocks.exact, kPeriod, kTick)
                        : billing.on_perf_alone(clocks.exact, kTick);
      }
      if (runs_between_ticks || (clocks.exact + tick_phase) % kTick != 0) continue;
      (mode == Mode::User ? clocks.user : clocks.system) += kTick;
      if (timer && !blocks_signals) billed += billing.on_tick(clocks, kTick, perf ? kPeriod : 0);
    }
  }

  // Bursts of up to a millisecond.
  void run_mixed(uint32_t seed, uint32_t kernel_percent, uint64_t ns) {
    std::mt19937 random(seed);
    while (clocks.exact < ns) {
      const Mode mode = random() % 100 < kernel_percent ? Mode::Kernel : Mode::User;
      run(mode, (1 + (random() % 100)) * kStep);
    }
  }

  [[nodiscard]] double billed() const { return static_cast<double>(billed_user + billed_kernel); }
  [[nodiscard]] double spent() const { return static_cast<double>(clocks.exact); }

  bool perf;
  bool timer;
  uint64_t tick_phase;
  bool blocks_signals = false;
  bool runs_between_ticks = false;
  Billing billing;
  Billing::Clocks clocks{};
  uint64_t spent_in_kernel = 0;
  uint64_t billed_user = 0;
  uint64_t billed_kernel = 0;
};

TEST(Billing, TotalsAndKernelSharesMatchTheClock) {
  for (const bool perf : {true, false}) {
    for (const uint32_t percent : {0, 10, 30, 50, 90, 100}) {
      SCOPED_TRACE(testing::Message() << "perf " << perf << ", " << percent << "% in the kernel");
      Thread thread(perf, true);
      thread.run_mixed(percent, percent, 20 * kSecond);
      // At most this is still owed.
      EXPECT_NEAR(thread.billed(), thread.spent(), 9.0 * kTick);
      EXPECT_NEAR(static_cast<double>(thread.billed_kernel), static_cast<double>(thread.spent_in_kernel),
                  0.02 * thread.spent());
    }
  }
}

TEST(Billing, WithoutATimerUserCodePaysForTheKernel) {
  Thread thread(true, false);
  thread.run_mixed(1, 30, kSecond);
  thread.run(Mode::User, kPeriod);
  EXPECT_NEAR(thread.billed(), thread.spent(), kPeriod);
}

TEST(Billing, KernelTimeDoesNotPileUpWhileTicksMissTheThread) {
  Thread thread(true, true);
  thread.runs_between_ticks = true;
  thread.run_mixed(1, 70, kSecond);
  thread.run(Mode::User, kPeriod);
  EXPECT_NEAR(thread.billed(), thread.spent(), 9.0 * kTick);
  thread.runs_between_ticks = false;
  thread.run(Mode::Kernel, kTick);
  EXPECT_LE(thread.billed_kernel, 9 * kTick);
  EXPECT_NEAR(thread.billed(), thread.spent(), kTick);
}

TEST(Billing, APerfSampleDoesNotPayForTimeWithSignalsBlocked) {
  Billing billing;
  billing.start({0, 0, 0});
  EXPECT_LE(billing.on_perf(kSecond, kPeriod, kTick), 2 * kPeriod);
  EXPECT_LE(billing.on_perf(kSecond + kPeriod, kPeriod, kTick), kPeriod);
}

TEST(Billing, ALongSystemCallIsBilledWhole) {
  Billing billing;
  billing.start({0, 0, 0});
  EXPECT_EQ(billing.on_tick({kSecond, 0, kSecond}, kTick, 0), kSecond);
}

TEST(Billing, TimeWithSignalsBlockedIsNotBilledToTheNextStack) {
  for (const bool timer : {true, false}) {
    Thread thread(!timer, timer);
    thread.run(Mode::User, kSecond);
    thread.blocks_signals = true;
    thread.run(Mode::User, kSecond);
    thread.blocks_signals = false;
    thread.run(Mode::User, kSecond);
    EXPECT_NEAR(thread.billed(), 2.0 * kSecond, kTick);
  }
}

TEST(Billing, BriefTimeWithSignalsBlockedIsBilledWhereTheyAreUnblocked) {
  Thread thread(true, true);
  for (int round = 0; round < 10; ++round) {
    thread.run(Mode::User, 15'000'000);
    thread.blocks_signals = true;
    thread.run(Mode::User, 15'000'000);
    thread.blocks_signals = false;
    thread.billed_user += thread.billing.on_perf(thread.clocks.exact, kPeriod, kTick);
    thread.billed_user += thread.billing.on_tick(thread.clocks, kTick, kPeriod);
    EXPECT_NEAR(thread.billed(), thread.spent(), kPeriod) << "round " << round;
  }
}

TEST(Billing, ThreadsBrieferThanATickAddUp) {
  for (const bool perf : {true, false}) {
    double billed = 0;
    double spent = 0;
    for (uint64_t phase = 0; phase < kTick; phase += kStep) {
      Thread thread(perf, true, phase);
      thread.run(Mode::User, kTick / 4);
      billed += thread.billed();
      spent += thread.spent();
    }
    EXPECT_NEAR(billed, spent, 0.06 * spent) << "perf " << perf;
  }
}

TEST(Billing, NoticesThatTicksHaveStopped) {
  Thread thread(true, true);
  thread.run(Mode::User, kSecond);
  EXPECT_FALSE(thread.billing.misses_ticks(kTick));
  thread.billing.on_perf(2 * kSecond, kPeriod, kTick);
  EXPECT_TRUE(thread.billing.misses_ticks(kTick));
}

}  // namespace
}  // namespace nexus::probe
