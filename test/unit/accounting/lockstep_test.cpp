#include "collector/accounting/lockstep.h"

#include <gtest/gtest.h>

#include <random>
#include <vector>

namespace nexus::collector {
namespace {

constexpr uint64_t kMs = 1'000'000;

// Looks that come about once a millisecond. `is_awake` is asked in the order of time.
template <class IsAwake>
std::vector<SeenAt> look_at(uint64_t seed, IsAwake is_awake) {
  std::mt19937_64 random(seed);
  std::vector<SeenAt> looks;
  for (uint64_t time_ns = random() % (1000 * kMs); looks.size() < 512;
       time_ns += (kMs / 2) + (random() % kMs))
    looks.push_back({time_ns, is_awake(time_ns)});
  return looks;
}

TEST(Lockstep, IsFoundInPacedLoops) {
  for (const uint64_t tick_ns : {kMs, 4 * kMs, 10 * kMs}) {
    for (const uint64_t hz : {50, 60, 125, 250, 1000}) {
      for (const uint64_t percent : {15, 50, 85}) {
        const uint64_t period_ns = 1000 * kMs / hz;
        const auto is_awake = [&](uint64_t time_ns) {
          return time_ns % period_ns < period_ns * percent / 100;
        };
        EXPECT_TRUE(keeps_step_with_tick(look_at(hz, is_awake), tick_ns))
            << tick_ns << ", " << hz << ", " << percent;
      }
    }
  }
}

TEST(Lockstep, IsNotFoundInWorkThatComesAtRandom) {
  for (uint64_t seed = 0; seed < 10; ++seed) {
    std::mt19937_64 random(seed);
    EXPECT_FALSE(keeps_step_with_tick(look_at(seed, [&](uint64_t) { return random() % 3 == 0; }), 4 * kMs))
        << seed;
  }
}

TEST(Lockstep, IsNotFoundInAThreadThatNeverSleepsOrNeverWakes) {
  for (const bool is_awake : {false, true})
    EXPECT_FALSE(keeps_step_with_tick(look_at(1, [=](uint64_t) { return is_awake; }), 4 * kMs));
}

}  // namespace
}  // namespace nexus::collector
