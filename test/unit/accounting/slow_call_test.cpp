// Time in the kernel waits for a tick that lands there. In a slow call, such a tick gets none from before the call.
#include <gtest/gtest.h>

#include "collector/accounting/accountant.h"
#include "simulated_thread.h"

namespace nexus::collector {
namespace {

// After many fast calls, a slow one spends 3 ms in a system call. A record of `kind_before` comes `before_ns` into it.
uint64_t time_of_slow_call(RecordKind kind_before, uint64_t before_ns, bool is_slow_yet = true) {
  Accountant accountant(1);
  uint64_t cpu_ns = 0;
  const auto add = [&](RecordKind kind, uint64_t ran_ns, const Scope& call, uint64_t system_ns = 0) {
    Record record;
    record.kind = kind;
    record.time_ns = record.readings.cpu_ns = cpu_ns += ran_ns;
    record.readings.user_ns = 0;
    record.readings.system_ns = system_ns;
    record.intervals = {.perf_ns = call.call == 100 && !is_slow_yet ? kMs / 2 : kMs, .tick_ns = kTick};
    record.context.tid = 1;
    record.context.scopes = {call};
    record.context.stack = std::make_shared<const Stack>(Stack{{{nullptr, 1}}});
    accountant.add(record);
  };
  add(RecordKind::Start, kMs, {.function = 1, .call = 1});
  for (uint64_t call = 2; call < 100; ++call)
    add(RecordKind::PerfSample, kMs + (kMs / 5), {.function = 1, .call = call});
  const Scope slow{.function = 1, .is_slow = is_slow_yet, .call = 100};
  add(kind_before, before_ns, {.function = 1, .call = slow.call});
  add(RecordKind::Tick, (3 * kMs) - before_ns, slow, kTick);
  add(RecordKind::Stop, 0, {.function = 1, .call = 101});

  uint64_t in_slow_ns = 0;
  for (const Sample& sample : accountant.take_samples()) {
    if (sample.context.scopes == Scopes{slow} && sample.observations != 0) in_slow_ns += sample.values[kTime];
  }
  return in_slow_ns;
}

TEST(SlowCall, GetsNoKernelTimeFromBeforeIt) {
  EXPECT_EQ(time_of_slow_call(RecordKind::CallStart, 0), 3 * kMs);
}

TEST(SlowCall, GetsNoneOnceItsRateHasRisen) {
  EXPECT_EQ(time_of_slow_call(RecordKind::CallStart, 0, false), 3 * kMs);
}

TEST(SlowCall, KeepsWhatAPollHasReadDuringIt) {
  EXPECT_EQ(time_of_slow_call(RecordKind::Poll, 2 * kMs), 3 * kMs);
}

}  // namespace
}  // namespace nexus::collector
