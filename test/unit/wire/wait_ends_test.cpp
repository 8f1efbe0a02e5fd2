#include <gtest/gtest.h>

#include <memory>
#include <vector>

#include "wire/waits.h"

namespace nexus::wire {
namespace {

TEST(WaitEnds, AReaderGetsEachOnceAndLosesOnlyTheOldest) {
  const auto ends = std::make_unique<WaitEnds>();
  WaitEnds::Reader reader;
  const auto read = [&] {
    std::vector<uint32_t> tids;
    reader.read(*ends, [&](const WaitEnd& end) {
      EXPECT_TRUE(end.waker == end.tid + 1 && end.start == 2 && end.time == 3);
      tids.push_back(end.tid);
    });
    return tids;
  };
  ends->push({7, 8, 2, 3});
  EXPECT_EQ(read(), std::vector<uint32_t>{7});
  EXPECT_TRUE(read().empty());
  for (uint32_t tid = 0; tid < WaitEnds::kCapacity + 5; ++tid) ends->push({tid, tid + 1, 2, 3});
  const std::vector<uint32_t> tids = read();
  ASSERT_EQ(tids.size(), WaitEnds::kCapacity);
  EXPECT_EQ(tids.front(), 5);
}

}  // namespace
}  // namespace nexus::wire
