// Whatever the threads and the machine do, what is billed plus the named remainders equals the clocks exactly.
#include <gtest/gtest.h>

#include "simulated_thread.h"

namespace nexus::collector {
namespace {

constexpr uint64_t kHistories = 10'000;

Machine any_machine(std::mt19937_64& random) {
  Machine machine;
  machine.has_perf = random() % 3 != 0;
  machine.has_timers = !machine.has_perf || random() % 8 != 0;
  machine.is_wall = random() % 2 == 0;
  machine.counts_all_threads = random() % 2 == 0;
  machine.missed_ticks = random() % 3 == 0 ? static_cast<double>(random() % 101) / 100 : 0;
  machine.lost_records = random() % 4 == 0 ? 0.2 : 0;
  machine.period_ns = random() % 4 == 0 ? 200 * kUs : kMs;
  return machine;
}

// From microseconds to a tenth of a second, with each order of magnitude as likely as the others.
uint64_t any_length(History& history) { return history.between(kUs, 4 * kUs << history.between(0, 15)); }

void do_anything(History& history, SimulatedThread& thread, int steps) {
  int depth = 0;
  for (int step = 0; step < steps; ++step) {
    const Place place = history.between(1, 4);
    switch (history.between(0, 9)) {
      case 0:
      case 1:
        thread.enter();
        ++depth;
        break;
      case 2:
      case 3:
        if (depth > 0) thread.leave(), --depth;
        break;
      case 4:
        thread.system_call(place, any_length(history));
        break;
      case 5:
        thread.sleep(place, any_length(history));
        break;
      case 6:
        thread.wait_for_cpu(place, any_length(history));
        break;
      case 7:
        thread.block_signals(history.happens(0.4));
        break;
      default:
        thread.compute(place, any_length(history));
    }
  }
}

void make_any_threads(History& history) {
  for (uint64_t count = history.between(1, 6); count > 0; --count) {
    SimulatedThread thread(history, history.between(0, 200 * kMs));
    if (history.machine.counts_all_threads && history.happens(0.3)) {
      thread.be_found_after(any_length(history));
      thread.compute(1, any_length(history));
    } else {
      do_anything(history, thread, static_cast<int>(history.between(1, 30)));
    }
    thread.end();
  }
}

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

TEST(Law, TheSameRecordsGiveTheSameSamples) {
  History history({.is_wall = true, .counts_all_threads = true, .missed_ticks = 0.5}, 1);
  for (int i = 0; i < 20; ++i) make_any_threads(history);
  EXPECT_EQ(history.account().in_calls, history.account().in_calls);
}

}  // namespace
}  // namespace nexus::collector
