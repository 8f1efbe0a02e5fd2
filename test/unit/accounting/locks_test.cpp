// Waits for locks are divided among their holders, from looks whose truth is known.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>

#include "collector/accounting/lock_account.h"
#include "simulated_thread.h"

namespace nexus::collector {
namespace {

using testing::ElementsAre;
using testing::StartsWith;
using wire::ThreadState;

constexpr uint32_t kWaiter = 100;

class Locks : public testing::Test {
 protected:
  static Record of_holder(RecordKind kind, uint64_t ms, uint64_t lock, uint32_t tid, uint64_t place) {
    Record record;
    record.kind = kind;
    record.time_ns = ms * kMs;
    record.context.tid = tid;
    record.context.thread = "t" + std::to_string(tid);
    if (place != 0) record.context.stack = std::make_shared<const Stack>(Stack{{{nullptr, place}}});
    record.held_lock = lock;
    record.lock_name = "m" + std::to_string(lock);
    return record;
  }

  // Without a place, the look finds the holder in the sleep that it was in.
  void asleep(uint64_t ms, uint64_t lock, uint32_t tid, uint64_t place = 0, LockWait wait = {}) {
    Record look = of_holder(RecordKind::HolderLook, ms, lock, tid, place);
    look.state = ThreadState::Asleep;
    look.context.wait = wait;
    look.hold.anyone_may_unlock = anyone_may_unlock;
    account.add(look);
  }
  void running(uint64_t ms, uint64_t lock, uint32_t tid) {
    account.add(of_holder(RecordKind::HolderLook, ms, lock, tid, 0));
  }
  void ended(uint64_t ms, uint64_t lock, HoldFate fate) {
    Record look = of_holder(RecordKind::HolderLook, ms, lock, 0, 0);
    look.hold.fate = fate;
    account.add(look);
  }
  void sampled(uint64_t ms, uint64_t lock, uint32_t tid, uint64_t place) {
    account.add(of_holder(RecordKind::Holding, ms, lock, tid, place));
  }

  // Milliseconds by a text such as "t1: 7 8 deadlock", which has the holder and the chain's places.
  std::map<std::string, uint64_t> wait_for(uint64_t lock, uint64_t from_ms, uint64_t until_ms,
                                           uint32_t tid = kWaiter) {
    Record flush;
    flush.kind = RecordKind::Flush;
    flush.time_ns = until_ms * kMs;
    account.add(flush);
    Sample wait{
        .context = {}, .activity = Activity::Asleep, .values = values_of_time((until_ms - from_ms) * kMs)};
    wait.context.tid = tid;
    wait.context.wait = {lock, false, from_ms * kMs, until_ms * kMs};
    billed = account.divide({wait});
    return as_revised();
  }

  // The same for the last wait, by what is known now.
  [[nodiscard]] std::map<std::string, uint64_t> as_revised() const {
    std::map<std::string, uint64_t> parts;
    for (const Sample& part : billed) {
      Contention contention = *part.contention;
      contention.revise();
      std::string text = contention.holder + ":";
      for (const Holder& holder : contention.chain)
        text += " " + (holder.stack.frames.empty() ? "?" : std::to_string(holder.stack.frames[0].address));
      parts[text + (contention.is_deadlock ? " deadlock" : "")] += part.values[kTime] / kMs;
    }
    return parts;
  }

  std::vector<std::string> deadlocks() {
    std::vector<std::string> lines;
    for (const Deadlock& deadlock : account.take_deadlocks()) lines.push_back(describe(deadlock));
    return lines;
  }

  LockAccount account{1};
  bool anyone_may_unlock = false;
  Samples billed;
};

using Parts = std::map<std::string, uint64_t>;

TEST_F(Locks, EachHolderGetsItsStretchAndAFreeLockHasNone) {
  asleep(10, 1, 1, 7);
  running(30, 1, 0);
  running(35, 1, 2);
  sampled(40, 1, 2, 8);
  sampled(60, 1, 2, 9);
  sampled(61, 1, 3, 6);
  running(65, 1, 4);
  EXPECT_EQ(wait_for(1, 10, 70),
            (Parts{{"t1: 7", 20}, {":", 5}, {"t2: 8", 15}, {"t2: 9", 15}, {"t4: ?", 5}}));
}

TEST_F(Locks, AHolderThatHasWokenAndWaitsForACpuIsWhereItSlept) {
  asleep(10, 1, 1, 7);
  Record look = of_holder(RecordKind::HolderLook, 20, 1, 1, 0);
  look.state = ThreadState::Runnable;
  account.add(look);
  EXPECT_EQ(wait_for(1, 20, 30), (Parts{{"t1: 7", 10}}));
}

TEST_F(Locks, AHolderThatWaitsForACpuIsWhereItComputesOnlyIfItWasPreempted) {
  const auto runnable = [&](uint64_t ms, uint32_t tid, bool has_woken) {
    Record look = of_holder(RecordKind::HolderLook, ms, 1, tid, 0);
    look.state = ThreadState::Runnable;
    look.readings.cpu_ns = ms;
    look.hold.has_woken = has_woken;
    account.add(look);
  };
  asleep(10, 1, 1, 7);
  sampled(12, 1, 1, 8);
  sampled(14, 1, 2, 9);
  runnable(20, 1, true);
  runnable(30, 1, false);
  runnable(35, 2, true);
  EXPECT_EQ(wait_for(1, 20, 37), (Parts{{"t1: 7", 10}, {"t1: 8", 5}, {"t2: ?", 2}}));
}

TEST_F(Locks, AWaitIsKeptForTheFirstSampleOfItsHolder) {
  running(10, 1, 1);
  running(300, 1, 1);
  Sample wait{.context = {}, .activity = Activity::Asleep, .values = values_of_time(10 * kMs)};
  wait.context.wait = {1, false, 10 * kMs, 20 * kMs};
  EXPECT_TRUE(account.divide({wait}).empty());
  sampled(500, 1, 1, 8);
  billed = account.divide({});
  EXPECT_EQ(as_revised(), (Parts{{"t1: 8", 10}}));
}

TEST_F(Locks, AMutexThatIsHandedOverLosesItsHolderAndThoseBehindIt) {
  asleep(10, 1, 1, 7, {.lock = 2});
  asleep(10, 2, 2, 8, {.lock = 3});
  asleep(10, 3, 3, 9);
  EXPECT_EQ(wait_for(1, 10, 20), (Parts{{"t1: 7 8 9", 10}}));
  ended(30, 1, HoldFate::Released);
  ended(30, 2, HoldFate::HandedOver);
  EXPECT_EQ(as_revised(), (Parts{{"t1: 7", 10}}));
  asleep(40, 2, 4, 6);
  EXPECT_EQ(wait_for(2, 40, 50), (Parts{{":", 10}}));
}

TEST_F(Locks, AWaitForOnesOwnMutexIsADeadlockOnlyWhileItLasts) {
  anyone_may_unlock = true;
  asleep(10, 1, 1, 7, {.lock = 1});
  asleep(900, 1, 1);
  EXPECT_THAT(deadlocks(), ElementsAre());
  EXPECT_EQ(wait_for(1, 10, 74), (Parts{{":", 64}}));
  asleep(1100, 1, 1);
  EXPECT_THAT(deadlocks(), ElementsAre(testing::EndsWith("unless another thread unlocks it")));
  EXPECT_EQ(wait_for(1, 1000, 1064), (Parts{{"t1: 7 deadlock", 64}}));
  ended(1200, 1, HoldFate::Doubtful);
  EXPECT_THAT(deadlocks(), ElementsAre(StartsWith("this deadlock is withdrawn")));
  EXPECT_EQ(as_revised(), (Parts{{":", 64}}));
}

TEST_F(Locks, ACycleIsWithdrawnIfALockChangesHandsAndNotIfItsThreadsEnd) {
  for (const uint64_t ms : {10, 11}) {
    asleep(ms, 1, 1, ms == 10 ? 7 : 0, {.lock = 2});
    asleep(ms, 2, 2, ms == 10 ? 8 : 0, {.lock = 1});
  }
  EXPECT_THAT(deadlocks(), ElementsAre(StartsWith("deadlock: ")));
  EXPECT_EQ(wait_for(1, 10, 20), (Parts{{"t1: 7 8 deadlock", 10}}));
  ended(30, 1, HoldFate::Unknown);
  EXPECT_EQ(as_revised(), (Parts{{"t1: 7 8 deadlock", 10}}));
  ended(31, 2, HoldFate::Released);
  EXPECT_THAT(deadlocks(), ElementsAre(StartsWith("this deadlock is withdrawn")));
  EXPECT_EQ(as_revised(), (Parts{{":", 10}}));
}

TEST_F(Locks, NoHolderIsKnownBeforeTheFirstLookOrLongAfterTheLast) {
  asleep(100, 1, 1, 7);
  EXPECT_EQ(wait_for(1, 50, 60), (Parts{{":", 10}}));
  EXPECT_EQ(wait_for(1, 500, 510), (Parts{{":", 10}}));
}

TEST_F(Locks, AWaiterThatHasJustGotTheLockIsNotItsOwnHolder) {
  running(10, 1, kWaiter);
  EXPECT_EQ(wait_for(1, 10, 11), (Parts{{":", 1}}));
}

TEST_F(Locks, ACycleIsADeadlockOnceAllOfItIsSeenAgain) {
  asleep(10, 1, 1, 7, {.lock = 2});
  asleep(10, 2, 2, 8, {.lock = 1});
  asleep(11, 1, 1);
  EXPECT_THAT(deadlocks(), ElementsAre());
  asleep(11, 2, 2);
  asleep(12, 2, 2);
  EXPECT_THAT(deadlocks(),
              ElementsAre("deadlock: t1 (thread 1) waits for m2, held by t2 (thread 2), which waits for "
                          "m1, held by t1 (thread 1)"));
  EXPECT_EQ(wait_for(1, 10, 20), (Parts{{"t1: 7 8 deadlock", 10}}));
  EXPECT_EQ(wait_for(1, 10, 20, 2), (Parts{{"t1: 7 deadlock", 10}}));
}

TEST_F(Locks, WaitsThatNeverOverlapAreNoDeadlock) {
  asleep(10, 1, 1, 7, {.lock = 2});
  asleep(11, 1, 1);
  asleep(11, 2, 2, 8, {.lock = 1});
  asleep(12, 2, 2);
  running(13, 1, 1);
  EXPECT_THAT(deadlocks(), ElementsAre());
  EXPECT_EQ(wait_for(1, 11, 13), (Parts{{"t1: 7 8", 2}}));
}

TEST_F(Locks, ACycleWithATimeOutIsSaidOnlyIfItLasts) {
  asleep(10, 1, 1, 7, {.lock = 1, .has_timeout = true});
  asleep(900, 1, 1);
  EXPECT_THAT(deadlocks(), ElementsAre());
  asleep(1100, 1, 1);
  EXPECT_THAT(
      deadlocks(),
      ElementsAre("deadlock until a wait times out: t1 (thread 1) waits for m1, held by t1 (thread 1)"));
}

TEST_F(Locks, ThePartsOfAnyWaitsAddUpToThem) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed)
  uint64_t waited = 0;
  uint64_t in_parts = 0;
  for (uint64_t ms = 300; ms < 1000; ++ms) {
    const uint64_t lock = 1 + (random() % 4);
    const auto tid = static_cast<uint32_t>(random() % 5);
    random() % 2 == 0 ? asleep(ms, lock, tid, random() % 3, {.lock = random() % 5}) : running(ms, lock, tid);
    Sample wait{
        .context = {}, .activity = Activity::Asleep, .values = values_of_time(random() % (300 * kMs))};
    wait.context.wait = {lock, false, (ms * kMs) - (random() % (300 * kMs)), ms * kMs};
    waited += wait.values[kTime];
    if (ms == 999)
      account.add({.kind = RecordKind::SamplingEnd, .context = {}, .readings = {}, .intervals = {}});
    for (const Sample& part : account.divide({wait})) in_parts += part.values[kTime];
  }
  EXPECT_EQ(in_parts, waited);
}

}  // namespace
}  // namespace nexus::collector
