// A sleep that no look met takes the stack of one that was seen, but only of one in a call of the same function.
#include <gtest/gtest.h>

#include "collector/accounting/accountant.h"
#include "simulated_thread.h"

namespace nexus::collector {
namespace {

// Returns how much of a later call's unseen sleep gets the stack of a sleep that was seen in `earlier`.
uint64_t time_at_earlier_sleep(const Scope& earlier) {
  constexpr Place kEarlierSleep = 1;
  const Scope call{.function = earlier.function, .counts_waits = true, .call = 2, .start_ns = 30 * kMs};
  Accountant accountant(1);
  const auto add = [&](RecordKind kind, uint64_t ms, const Scope& scope, Place place, uint64_t sleeps) {
    Record record;
    record.kind = kind;
    record.time_ns = ms * kMs;
    record.state = kind == RecordKind::Look ? wire::ThreadState::Asleep : wire::ThreadState::Running;
    record.intervals.look_ns = kMs;
    record.readings.cpu_ns = ms * kUs;
    record.readings.sleeps = sleeps;
    record.context.tid = 1;
    record.context.scopes = {scope};
    record.context.stack = std::make_shared<const Stack>(Stack{{{nullptr, place}}});
    accountant.add(record);
  };
  add(RecordKind::Start, 10, earlier, 2, 0);
  add(RecordKind::Look, 11, earlier, kEarlierSleep, 1);
  add(RecordKind::Tick, 29, earlier, 2, 1);
  add(RecordKind::CallStart, 30, call, 2, 1);
  add(RecordKind::CallEnd, 33, call, 2, 2);

  uint64_t ns = 0;
  for (const Sample& sample : accountant.take_samples()) {
    const Context& context = sample.context;
    if (context.scopes == Scopes{call} && context.stack && context.stack->frames[0].address == kEarlierSleep)
      ns += sample.values[kTime];
  }
  return ns;
}

TEST(UnseenSleeps, AreLikeThoseOfAnEarlierCall) {
  EXPECT_NEAR(time_at_earlier_sleep({.function = 1, .counts_waits = true, .call = 1, .start_ns = 10 * kMs}),
              3 * kMs, 10 * kUs);
}

TEST(UnseenSleeps, AreNotLikeThoseBetweenTheCalls) {
  EXPECT_EQ(time_at_earlier_sleep({.function = 1, .relation = wire::Relation::Other, .counts_waits = true}),
            0U);
}

}  // namespace
}  // namespace nexus::collector
