// Over many histories, time is billed to the place where it was spent.
#include <gtest/gtest.h>

#include <functional>

#include "simulated_thread.h"

namespace nexus::collector {
namespace {

enum : Place { kFirst = 1, kSecond, kThird, kOutside };

struct Outcome {
  Totals truth;
  Totals billed;

  // The error, as a part of all true time in calls.
  [[nodiscard]] double error_at(Place place, Activity activity = Activity::Running) const {
    const double whole = truth.in_all_calls(Activity::Running) + truth.in_all_calls(Activity::Asleep) +
                         truth.in_all_calls(Activity::WaitingForCpu);
    return (billed.at(place, activity) - truth.at(place, activity)) / whole;
  }
  [[nodiscard]] double billed_part(Activity activity) const {
    return billed.in_all_calls(activity) / truth.in_all_calls(activity);
  }
};

Outcome run_many(const Machine& machine, uint64_t histories, const std::function<void(History&)>& make) {
  Outcome outcome;
  for (uint64_t seed = 0; seed < histories; ++seed) {
    History history(machine, seed);
    make(history);
    outcome.billed.add(history.account());
    outcome.truth.add(history.truth);
  }
  return outcome;
}

// One thread, in one call.
Outcome run_in_call(const Machine& machine, uint64_t histories,
                    const std::function<void(History&, SimulatedThread&)>& body) {
  return run_many(machine, histories, [&](History& history) {
    SimulatedThread thread(history, history.between(0, kCensus));
    thread.enter();
    body(history, thread);
    thread.leave();
    thread.end();
  });
}

class Shares : public testing::TestWithParam<bool> {
 protected:
  Machine machine{.has_perf = GetParam()};
};
INSTANTIATE_TEST_SUITE_P(WithPerfEventsOrWithout, Shares, testing::Bool());

TEST_P(Shares, OfUserCodeAndTheKernel) {
  for (const double in_kernel : {0.0, 0.1, 0.5, 0.9, 1.0}) {
    const Outcome outcome = run_in_call(machine, 40, [&](History& history, SimulatedThread& thread) {
      while (thread.age_ns() < 2'000 * kMs) {
        const uint64_t ns = history.between(10 * kUs, kMs);
        history.happens(in_kernel) ? thread.system_call(kSecond, ns) : thread.compute(kFirst, ns);
        if (history.happens(0.02)) thread.wait_for_cpu(kFirst, history.between(0, 8 * kMs));
      }
    });
    EXPECT_NEAR(outcome.error_at(kFirst), 0, 0.015) << in_kernel;
    EXPECT_NEAR(outcome.error_at(kSecond), 0, 0.015) << in_kernel;
  }
}

TEST(LowestAutoRate, LeavesUserCodeAndTheKernelTheirShares) {
  for (const double in_kernel : {0.0, 0.01, 0.1, 0.5, 0.9}) {
    const Outcome outcome =
        run_in_call({.period_ns = 10 * kMs}, 2, [&](History& history, SimulatedThread& thread) {
          while (thread.age_ns() < 60'000 * kMs) {
            const uint64_t ns = history.between(10 * kUs, kMs);
            history.happens(in_kernel) ? thread.system_call(kSecond, ns) : thread.compute(kFirst, ns);
          }
        });
    const double tolerance = std::min(0.001 + (in_kernel / 4), 0.01);
    EXPECT_NEAR(outcome.error_at(kFirst), 0, tolerance) << in_kernel;
    EXPECT_NEAR(outcome.error_at(kSecond), 0, tolerance) << in_kernel;
  }
}

TEST(Hypervisor, ItsTimeDoesNotPileUpOnOneStack) {
  constexpr Place kPlaces = 26;
  for (const uint64_t in_kernel_ns : {0 * kUs, 150 * kUs}) {
    for (uint64_t seed = 0; seed < 50; ++seed) {
      History history({}, seed);
      SimulatedThread thread(history, 0);
      thread.enter();
      for (Place place = 1; place <= kPlaces; ++place) {
        thread.compute(place, history.between(10 * kMs, 20 * kMs));
        thread.lose_cpu(place, kMs);
        thread.system_call(place, in_kernel_ns);
      }
      thread.leave();
      thread.end();
      const Totals billed = history.account();
      for (Place place = 1; place <= kPlaces; ++place)
        EXPECT_LT(billed.at(place) - history.truth.at(place), 5.0 * kTick) << seed;
    }
  }
}

TEST(TickPace, IsSlowOnlyWithoutTimeInTheKernel) {
  for (const uint64_t in_kernel_ns : {0 * kUs, 20 * kUs}) {
    History history({}, 1);
    SimulatedThread thread(history, 0);
    thread.enter();
    while (thread.age_ns() < 10'000 * kMs) {
      thread.compute(kFirst, history.between(0, 800 * kUs));
      thread.system_call(kSecond, in_kernel_ns);
    }
    EXPECT_NEAR(static_cast<double>(history.ticks), in_kernel_ns == 0 ? 700 : 2450, 75) << in_kernel_ns;
  }
}

TEST(TickPace, LeavesBriefSystemCallsTheirTime) {
  const Outcome outcome = run_in_call({}, 4, [&](History& history, SimulatedThread& thread) {
    while (thread.age_ns() < 60'000 * kMs) {
      thread.compute(kFirst, history.between(0, 20 * kMs));
      thread.system_call(kSecond, 30 * kUs);
    }
  });
  EXPECT_NEAR(outcome.billed.at(kSecond) / outcome.truth.at(kSecond), 1, 0.25);
}

TEST(TickPace, LeavesRareSystemCallsTheirTime) {
  for (const uint64_t ns : {2 * kMs, 6 * kMs, 12 * kMs, 40 * kMs}) {
    const Outcome outcome = run_in_call({}, 3, [&](History& history, SimulatedThread& thread) {
      while (thread.age_ns() < 60'000 * kMs) {
        thread.compute(kFirst, history.between(1'000 * kMs, 2'000 * kMs));
        thread.system_call(kSecond, ns);
      }
    });
    EXPECT_NEAR(outcome.billed.at(kSecond) / outcome.truth.at(kSecond), 1, 0.1) << ns;
  }
}

TEST_P(Shares, OfTheStartAndTheEndOfAThread) {
  const Outcome outcome = run_in_call(machine, 1000, [&](History&, SimulatedThread& thread) {
    thread.compute(kFirst, 5 * kMs);
    thread.compute(kSecond, 20 * kMs);
    thread.compute(kThird, 5 * kMs);
  });
  for (const Place place : {kFirst, kSecond, kThird}) EXPECT_NEAR(outcome.error_at(place), 0, 0.02) << place;
}

TEST_P(Shares, OfCallsShorterThanAPeriod) {
  const Outcome outcome = run_many(machine, 20, [&](History& history) {
    SimulatedThread thread(history, 0);
    while (thread.age_ns() < 2'000 * kMs) {
      thread.enter();
      thread.compute(kFirst, history.between(10 * kUs, 400 * kUs));
      thread.leave();
      thread.compute(kOutside, history.between(10 * kUs, 400 * kUs));
    }
    thread.end();
  });
  EXPECT_NEAR(outcome.billed_part(Activity::Running), 1, 0.02);
  EXPECT_EQ(outcome.billed.at(kOutside), 0);
}

TEST_P(Shares, OfBriefThreadsThatEndOrPark) {
  for (const bool parks : {false, true}) {
    const Outcome outcome = run_many(machine, 10, [&](History& history) {
      for (uint64_t birth_ns = 0; birth_ns < 1'500 * kMs; birth_ns += history.between(kMs, 2 * kMs)) {
        SimulatedThread thread(history, birth_ns);
        thread.enter();
        thread.compute(kFirst, 300 * kUs);
        thread.compute(kSecond, 900 * kUs);
        thread.system_call(kThird, 300 * kUs);
        thread.leave();
        thread.compute(kOutside, 500 * kUs);
        if (parks) thread.sleep(kOutside, 200 * kMs);
        thread.end();
      }
    });
    EXPECT_DOUBLE_EQ(outcome.billed_part(Activity::Running), 1);
    for (const Place place : {kFirst, kSecond, kThird})
      EXPECT_NEAR(outcome.error_at(place), 0, 0.025) << place;
  }
}

TEST_P(Shares, OfBriefThreadsThatAreFoundByChance) {
  machine.counts_all_threads = true;
  const Outcome outcome = run_many(machine, 10, [&](History& history) {
    for (uint64_t birth_ns = 0; birth_ns < 2'000 * kMs; birth_ns += 2 * kMs) {
      SimulatedThread thread(history, birth_ns);
      thread.be_found_after(history.between(1, 4 * kMs));
      thread.compute(kFirst, 500 * kUs);
      thread.compute(kSecond, 1'500 * kUs);
      thread.end();
    }
  });
  for (const Place place : {kFirst, kSecond}) EXPECT_NEAR(outcome.error_at(place), 0, 0.02) << place;
}

TEST_P(Shares, ThreadsThatAreAlwaysFoundDoNotStandForThoseThatNeverAre) {
  machine.counts_all_threads = true;
  const Outcome outcome = run_many(machine, 1, [&](History& history) {
    for (uint64_t birth_ns = 0; birth_ns < 2'000 * kMs; birth_ns += kMs) {
      SimulatedThread thread(history, birth_ns);
      const bool is_long = birth_ns % (20 * kMs) == 0;
      if (is_long) thread.be_found_after(kMs);
      is_long ? thread.compute(kFirst, 5 * kMs) : thread.compute(kSecond, 500 * kUs);
      thread.end();
    }
  });
  EXPECT_GT(outcome.billed.named(Remainder::BriefThreads), outcome.truth.at(kSecond) * 8 / 10);
}

TEST_P(Shares, ThreadsThatAreNeverFoundAreNamed) {
  machine.counts_all_threads = true;
  const Outcome outcome = run_many(machine, 1, [&](History& history) {
    for (uint64_t birth_ns = 0; birth_ns < 500 * kMs; birth_ns += kMs)
      SimulatedThread(history, birth_ns).compute(kFirst, 100 * kUs);
  });
  EXPECT_EQ(outcome.billed.named(Remainder::BriefThreads), outcome.truth.at(kFirst));
}

TEST_P(Shares, ALongSystemCallIsBilledWhereItWasMade) {
  const Outcome outcome = run_in_call(machine, 50, [&](History&, SimulatedThread& thread) {
    thread.compute(kFirst, 100 * kMs);
    thread.system_call(kSecond, 900 * kMs);
    thread.compute(kThird, 100 * kMs);
  });
  for (const Place place : {kFirst, kSecond, kThird}) EXPECT_NEAR(outcome.error_at(place), 0, 0.005) << place;
}

TEST_P(Shares, TimeWithSignalsBlockedIsNamedAndGoesToNoOtherStack) {
  for (const bool in_kernel : {false, true}) {
    const Outcome outcome = run_in_call(machine, 50, [&](History& history, SimulatedThread& thread) {
      thread.compute(kFirst, 100 * kMs);
      thread.block_signals(true);
      const uint64_t ns = history.between(300 * kMs, 400 * kMs);
      in_kernel ? thread.system_call(kSecond, ns) : thread.compute(kSecond, ns);
      thread.block_signals(false);
      thread.compute(kThird, 100 * kMs);
    });
    EXPECT_NEAR(outcome.billed.named(Remainder::SignalBlocked) / outcome.truth.at(kSecond), 1, 0.02);
    for (const Place place : {kFirst, kThird}) EXPECT_NEAR(outcome.error_at(place), 0, 0.005) << place;
  }
}

TEST_P(Shares, BriefTimeWithSignalsBlockedIsBilledWhereTheyAreUnblocked) {
  const Outcome outcome = run_in_call(machine, 20, [&](History& history, SimulatedThread& thread) {
    for (int round = 0; round < 20; ++round) {
      thread.compute(kFirst, history.between(10 * kMs, 20 * kMs));
      thread.block_signals(true);
      thread.compute(kSecond, 15 * kMs);
      thread.block_signals(false);
    }
  });
  // With ticks alone, the sample where they are unblocked also gets what came since the tick before.
  EXPECT_NEAR(outcome.error_at(kSecond), 0, machine.has_perf ? 0.03 : 0.08);
}

TEST_P(Shares, MissedTicksLoseNoTime) {
  machine.missed_ticks = 0.5;
  const Outcome outcome = run_in_call(machine, 20, [&](History& history, SimulatedThread& thread) {
    while (thread.age_ns() < 2'000 * kMs) {
      thread.compute(kFirst, history.between(0, 2 * kMs));
      thread.compute(kSecond, history.between(0, 6 * kMs));
    }
  });
  for (const Place place : {kFirst, kSecond}) EXPECT_NEAR(outcome.error_at(place), 0, 0.015) << place;
}

TEST_P(Shares, LostRecordsAreNamed) {
  machine.lost_records = 0.3;
  const Outcome outcome = run_in_call(
      machine, 10, [&](History&, SimulatedThread& thread) { thread.compute(kFirst, 2'000 * kMs); });
  // A run of losses begins with a chance of 0.03 and ends with one of 0.1.
  EXPECT_NEAR(outcome.billed.named(Remainder::Lost) / outcome.truth.at(kFirst), 0.03 / 0.13, 0.05);
}

TEST_P(Shares, OfSleepsAndWaitsInALongCall) {
  machine.is_wall = true;
  for (const uint64_t longest_ns : {300 * kUs, 3 * kMs, 30 * kMs}) {
    const Outcome outcome = run_in_call(machine, 10, [&](History& history, SimulatedThread& thread) {
      for (int round = 0; round < 300; ++round) {
        thread.compute(kFirst, history.between(kUs, longest_ns));
        thread.sleep(kSecond, history.between(kUs, longest_ns));
        thread.compute(kFirst, history.between(kUs, longest_ns));
        thread.sleep(kThird, history.between(kUs, longest_ns / 3));
        thread.compute(kFirst, history.between(kUs, longest_ns));
        if (history.happens(0.1)) thread.wait_for_cpu(kFirst, history.between(kMs, 8 * kMs));
        thread.compute(kFirst, history.between(kUs, longest_ns));
      }
    });
    for (const Place place : {kSecond, kThird})
      EXPECT_NEAR(outcome.error_at(place, Activity::Asleep), 0, 0.015) << place << ", " << longest_ns;
    EXPECT_NEAR(outcome.billed_part(Activity::WaitingForCpu), 1, 0.05) << longest_ns;
  }
}

TEST_P(Shares, NoSleepGetsAnothersTimeWhileTheWatcherIsHeldUp) {
  machine.is_wall = true;
  for (const uint64_t held_up_ns : {80 * kMs, 300 * kMs}) {
    for (const auto& [first_ns, second_ns] : {std::pair(kMs, 200 * kMs), std::pair(70 * kMs, 15 * kMs)}) {
      const Outcome outcome = run_in_call(machine, 10, [&](History& /*history*/, SimulatedThread& thread) {
        thread.compute(kFirst, 2 * kMs);
        thread.sleep(kSecond, 2 * kMs);
        thread.hold_up_watcher(held_up_ns);
        thread.sleep_on(first_ns);
        thread.compute(kFirst, 20 * kUs);
        thread.sleep(kThird, second_ns);
        thread.compute(kFirst, 2 * kMs);
      });
      for (const Place place : {kSecond, kThird}) {
        EXPECT_LT(outcome.billed.at(place, Activity::Asleep), 2 * outcome.truth.at(place, Activity::Asleep))
            << place << ", " << held_up_ns << ", " << first_ns;
      }
    }
  }
}

TEST_P(Shares, OneSleepKeepsItsTimeWhileTheWatcherIsHeldUp) {
  machine.is_wall = true;
  const Outcome outcome = run_in_call(machine, 10, [&](History& /*history*/, SimulatedThread& thread) {
    thread.compute(kFirst, 2 * kMs);
    thread.sleep(kSecond, 2 * kMs);
    thread.hold_up_watcher(300 * kMs);
    thread.sleep_on(200 * kMs);
    thread.compute(kFirst, 2 * kMs);
  });
  EXPECT_NEAR(outcome.error_at(kSecond, Activity::Asleep), 0, 0.015);
}

TEST_P(Shares, OfSleepsInBriefCallsBetweenOtherSleeps) {
  machine.is_wall = true;
  for (const uint64_t sleep_ns : {100 * kUs, 600 * kUs, 5 * kMs}) {
    for (const uint64_t between_ns : {0 * kMs, 3 * kMs}) {
      const Outcome outcome = run_many(machine, 4, [&](History& history) {
        SimulatedThread thread(history, 0);
        for (int call = 0; call < 2000; ++call) {
          thread.enter();
          thread.compute(kFirst, 40 * kUs);
          thread.sleep(kSecond, sleep_ns);
          thread.compute(kFirst, 40 * kUs);
          thread.leave();
          thread.compute(kOutside, history.between(kUs, 500 * kUs));
          if (between_ns != 0) thread.sleep(kOutside, history.between(kUs, between_ns));
        }
        thread.end();
      });
      EXPECT_NEAR(outcome.billed.at(kSecond, Activity::Asleep) / outcome.truth.at(kSecond, Activity::Asleep),
                  1, 0.1)
          << sleep_ns << ", " << between_ns;
      EXPECT_EQ(outcome.billed.at(kOutside, Activity::Asleep), 0);
    }
  }
}

TEST_P(Shares, AWaitForACpuStaysWithItsCall) {
  machine.is_wall = true;
  const Outcome outcome = run_many(machine, 4, [&](History& history) {
    SimulatedThread thread(history, 0);
    for (int call = 0; call < 5000; ++call) {
      thread.enter();
      thread.compute(kFirst, 50 * kUs);
      if (history.happens(0.02)) thread.wait_for_cpu(kFirst, history.between(kMs, 8 * kMs));
      thread.compute(kFirst, 50 * kUs);
      thread.leave();
      thread.compute(kOutside, 100 * kUs);
      if (history.happens(0.05)) thread.wait_for_cpu(kOutside, history.between(kMs, 8 * kMs));
    }
    thread.end();
  });
  EXPECT_NEAR(outcome.billed_part(Activity::WaitingForCpu), 1, 0.03);
  EXPECT_EQ(outcome.billed.at(kOutside, Activity::WaitingForCpu), 0);
}

TEST(SharesWithoutTicks, UserCodePaysForTheKernelAndNothingPilesUp) {
  for (const Machine& machine : {Machine{.has_timers = false}, Machine{.missed_ticks = 1}}) {
    const Outcome outcome = run_in_call(machine, 10, [&](History& history, SimulatedThread& thread) {
      for (const Place place : {kFirst, kSecond}) {
        for (int round = 0; round < 1000; ++round) {
          thread.compute(place, history.between(kUs, kMs));
          thread.system_call(place, history.between(kUs, kMs));
        }
      }
    });
    for (const Place place : {kFirst, kSecond}) EXPECT_NEAR(outcome.error_at(place), 0, 0.015) << place;
  }
}

}  // namespace
}  // namespace nexus::collector
