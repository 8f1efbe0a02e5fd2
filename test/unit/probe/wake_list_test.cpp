#include "probe/hooks/wake_list.h"

#include <gtest/gtest.h>

namespace nexus::probe {
namespace {

struct WakeLists : testing::Test {
  static constexpr WaitKey kKey{0x1000};

  // As the hooks do it. A wake's time is ten times its thread's id.
  void wake(uint32_t tid, uint32_t count = 1, WaitKey key = kKey) {
    if (list.has_waiters() && !list.are_all_woken(key)) list.add(key, count, {tid, uint64_t{10} * tid});
  }
  uint32_t waker_of(uint32_t waiter, WaitKey key = kKey) {
    const Waker waker = list.take(key, waiter);
    list.leave();
    EXPECT_EQ(waker.time, 10 * waker.tid);
    return waker.tid;
  }

  WakeList list{};
};

TEST_F(WakeLists, TheOnlyWaiterIsWokenByTheFirstWakeAfterItsArrival) {
  const uint32_t earlier = list.arrive();
  wake(1);
  list.leave();
  const uint32_t waiter = list.arrive();
  EXPECT_NE(waiter, earlier);
  for (uint32_t tid = 2; tid < 50; ++tid) wake(tid);
  EXPECT_EQ(waker_of(waiter), 2);
  EXPECT_FALSE(list.has_waiters());
}

TEST_F(WakeLists, AWakeOfAllServesEachWaiter) {
  const uint32_t waiters[] = {list.arrive(), list.arrive(), list.arrive()};
  wake(1, WakeList::kAll);
  const uint32_t later = list.arrive();
  wake(2, WakeList::kAll);
  for (const uint32_t waiter : waiters) EXPECT_EQ(waker_of(waiter), 1);
  EXPECT_EQ(waker_of(later), 2);
}

TEST_F(WakeLists, AWakeOfOneIsTakenOnce) {
  const uint32_t oldest = list.arrive();
  for (uint32_t tid = 1; tid < 50; ++tid) {
    const uint32_t other = list.arrive();
    wake(tid);
    EXPECT_EQ(waker_of(other), tid);
  }
  wake(50);
  EXPECT_EQ(waker_of(oldest), 50);
}

TEST_F(WakeLists, TwoWakesOfOneFromTwoThreadsNameNobody) {
  const uint32_t waiters[] = {list.arrive(), list.arrive(), list.arrive(), list.arrive(), list.arrive()};
  wake(1);
  wake(2);
  EXPECT_EQ(waker_of(waiters[0]), 0);
  EXPECT_EQ(waker_of(waiters[1]), 0);
  wake(3);
  wake(3);
  EXPECT_EQ(waker_of(waiters[2]), 3);
  EXPECT_EQ(waker_of(waiters[3]), 3);
}

TEST_F(WakeLists, AWakeThatWasWithdrawnMakesWayForTheNext) {
  const uint32_t waiter = list.arrive();
  wake(1);
  list.withdraw(kKey);
  wake(2);
  list.withdraw({0x2000});
  EXPECT_EQ(waker_of(waiter), 2);
}

TEST_F(WakeLists, OtherAddressesAndOtherBitsWakeNobody) {
  const uint32_t waiter = list.arrive();
  wake(1, WakeList::kAll, {0x2000});
  wake(2, WakeList::kAll, {kKey.address, 1});
  EXPECT_EQ(list.take({kKey.address, 2}, waiter).tid, 0);
  wake(3, WakeList::kAll, {kKey.address, 6});
  EXPECT_EQ(waker_of(waiter, {kKey.address, 2}), 3);
}

TEST_F(WakeLists, AWakeThatHadToMakeRoomIsNotReplacedByALaterOne) {
  const uint32_t slow = list.arrive();
  wake(1, WakeList::kAll);
  for (uint32_t tid = 2; tid < 12; ++tid) {
    const uint32_t quick = list.arrive();
    wake(tid, WakeList::kAll);
    EXPECT_EQ(waker_of(quick), tid);
  }
  EXPECT_EQ(waker_of(slow), 0);
}

}  // namespace
}  // namespace nexus::probe
