// Whatever the threads and the machine do, what is billed plus the named remainders equals the clocks exactly.
#include <gtest/gtest.h>

#include "collector/accounting/accountant.h"
#include "random_history.h"

namespace nexus::collector {
namespace {

constexpr uint64_t kHistories = 10'000;

void expect_law(History& history, const Totals& billed) {
  ASSERT_EQ(billed.cpu_ns, history.truth.cpu_ns);
  if (!history.machine.is_wall) return;
  for (const auto& [tid, ns] : history.truth.off_cpu_by_thread) {
    const auto found = billed.off_cpu_by_thread.find(tid);
    ASSERT_EQ(found != billed.off_cpu_by_thread.end() ? found->second : 0, ns) << "thread " << tid;
  }
}

TEST(Law, HoldsInEveryHistory) {
  Totals all;
  for (uint64_t seed = 0; seed < kHistories; ++seed) {
    std::mt19937_64 random(seed);
    History history(any_machine(random), seed);
    make_any_threads(history);
    const Totals billed = history.account();
    ASSERT_NO_FATAL_FAILURE(expect_law(history, billed)) << "seed " << seed;
    all.add(billed);
  }
  // The histories have met the ways in which time finds no stack.
  for (const Remainder remainder :
       {Remainder::Unwanted, Remainder::TooLittle, Remainder::Lost, Remainder::SignalBlocked,
        Remainder::NoSignal, Remainder::BriefThreads, Remainder::UnseenSleep}) {
    EXPECT_GT(all.named(remainder), 0) << static_cast<int>(remainder);
  }
}

TEST(Law, HoldsWhenRecordsComeOutOfOrder) {
  for (uint64_t seed = 0; seed < kHistories / 5; ++seed) {
    std::mt19937_64 random(seed);
    Machine machine = any_machine(random);
    machine.counts_all_threads = true;
    History history(machine, seed);
    make_any_threads(history);
    ASSERT_EQ(history.account(3 * kMs).cpu_ns, history.truth.cpu_ns) << "seed " << seed;
  }
}

TEST(Law, HoldsForThousandsOfBriefThreads) {
  for (uint64_t seed = 0; seed < 16; ++seed) {
    std::mt19937_64 random(seed);
    History history(any_machine(random), seed);
    for (uint64_t birth_ns = 0; birth_ns < 2'000 * kMs; birth_ns += history.between(0, 2 * kMs)) {
      SimulatedThread thread(history, birth_ns);
      const bool calls = history.happens(0.5);
      if (calls) thread.enter();
      if (!calls && history.machine.counts_all_threads) thread.be_found_after(history.between(kUs, 10 * kMs));
      thread.compute(1, history.between(10 * kUs, 3 * kMs));
      if (calls) thread.leave();
      if (history.happens(0.05)) thread.sleep(2, 200 * kMs);
      thread.end();
    }
    ASSERT_NO_FATAL_FAILURE(expect_law(history, history.account())) << "seed " << seed;
  }
}

// The last look comes at 1,600 ms, so the next is due some 50 ms later.
TEST(Law, ASleepThatEndsWithItsThreadGetsHalfOfTheTimeUntilTheNextLook) {
  Accountant accountant(1);
  Record look;
  look.kind = RecordKind::Look;
  look.state = wire::ThreadState::Asleep;
  look.readings.cpu_ns = 0;
  look.intervals.look_ns = 2 * kMs;
  look.context = {1, "", {{.function = 1, .counts_waits = true}}, std::make_shared<const Stack>()};
  for (const uint64_t ms : {1, 1'600}) {
    look.time_ns = look.context.time_ns = ms * kMs;
    accountant.add(look);
    look.context.stack = nullptr;
  }
  for (const uint64_t ms : {1'601, 5'000}) {
    Record census;
    census.kind = RecordKind::Census;
    census.time_ns = ms * kMs;
    accountant.add(census);
  }
  uint64_t until_ns = 0;
  for (const Sample& sample : accountant.take_samples()) until_ns = std::max(until_ns, sample.span.until_ns);
  EXPECT_NEAR(until_ns, 1'626 * kMs, kMs);
}

TEST(Law, TheSameRecordsGiveTheSameSamples) {
  History history({.is_wall = true, .counts_all_threads = true, .missed_ticks = 0.5}, 1);
  for (int i = 0; i < 20; ++i) make_any_threads(history);
  EXPECT_EQ(history.account().in_calls, history.account().in_calls);
}

}  // namespace
}  // namespace nexus::collector
