// What the collector reads from shared memory and from /proc.
#include "collector/recording/call_totals.h"
#include "collector/recording/ended_calls.h"
#include "collector/sources/heap_rings.h"
#include "collector/sources/open_calls.h"
#include "collector/sources/slow_calls.h"
#include "collector/system/proc_files.h"
#include "paper_probe.h"

namespace nexus::collector {
namespace {

struct Sources : testing::Test, PaperProbe {
  Batch batch;
};

void end_call(wire::Tally& tally, uint32_t duration) {
  ++tally.calls;
  tally.slowest[tally.recent_count] = {1000, duration, 1, 0, {}};
  tally.recent[tally.recent_count++] = duration;
}

TEST_F(Sources, BlocksAreReadOnceAndDamageEndsTheReading) {
  add_function(2, kWall);
  host.blocks.read_new();
  add_tally(0, 2);
  host.blocks.read_new();
  EXPECT_EQ(host.functions.profiled.size(), 1);
  EXPECT_EQ(host.functions.wall_period_ns(), kPeriod);
  EXPECT_EQ(host.blocks.tid_in(0), 100);
  EXPECT_TRUE(host.memory.is_intact());
  add_tally(1, 3);
  host.blocks.read_new();
  EXPECT_FALSE(host.memory.is_intact());
  EXPECT_EQ(host.blocks.tallies.size(), 1);
}

TEST_F(Sources, AnOverwrittenGuardIsDamage) {
  add_function(2, kPlain);
  reinterpret_cast<char*>(&add_tally(0, 2) + 1)[3] = 0;
  host.blocks.read_new();
  EXPECT_FALSE(host.memory.is_intact());
}

TEST_F(Sources, SlowCallsComeAsRecordsAndOpenOnesWhenAsked) {
  add_function(2, options_with([](auto& each) { each.slower_than_ns = 100 * base::kSecond; }));
  add_function(3, kSlow);
  const uint64_t start = base::now_ns() - 1000;
  add_tally(1, 2).open_since = add_tally(2, 3).open_since = start;
  wire::RingWriter ring = add_ring(wire::BlockKind::CallRing);
  push(ring, wire::CallRecord{55, 2, 9, 1000, 500});
  ring.count_loss();
  host.blocks.read_new();
  SlowCalls source(host);
  source.read({}, batch);
  source.read({.lists_open_calls = true}, batch);
  std::vector<std::tuple<CallId, uint32_t, uint64_t, bool, bool>> calls;
  calls.reserve(batch.calls.size());
  for (const Call& call : batch.calls)
    calls.emplace_back(call.id, call.tid, call.span.from_ns, call.is_open, call.is_slow);
  EXPECT_THAT(calls, testing::UnorderedElementsAre(
                         std::tuple(CallId(2, 55), 9, 1000, false, true),
                         std::tuple(CallId(2, wire::call_id(kSlow, 1, start)), 101, start, true, false),
                         std::tuple(CallId(3, wire::call_id(kSlow, 2, start)), 102, start, true, true)));
  EXPECT_EQ(batch.lost, 1);
}

TEST_F(Sources, AWriterOfCallRecordsIsToldOfRoomAndItsLossesAreCounted) {
  wire::RingWriter ring = add_ring(wire::BlockKind::CallRing);
  push(ring, wire::CallRecord{55, 2, 9, 1000, 500});
  ring.count_loss();
  ring.ring()->writer_waits = 1;
  host.blocks.read_new();
  SlowCalls(host).read({}, batch);
  EXPECT_EQ(ring.ring()->drains.load(), 1);
  EXPECT_EQ(batch.lost_calls, 1);
}

TEST_F(Sources, ACallOfAllThreadsIsOtherForTheRestUnlessPaused) {
  add_function(2, options_with([](auto& each) { each.all_threads = 1; }));
  add_tally(1, 2).open_since = 1000;
  host.blocks.read_new();
  const Scope other{2, wire::Relation::Other};
  EXPECT_EQ(find_open_calls(host).scopes_of(nullptr), Scopes{other});
  EXPECT_EQ(find_open_calls(host).scopes_of(&host.blocks.slots[0]),
            (Scopes{{.function = 2, .call = wire::call_id(kPlain, 1, 1000)}, other}));
  header().paused = 1;
  EXPECT_EQ(find_open_calls(host).scopes_of(nullptr), Scopes());
}

TEST_F(Sources, HeapEventsOfSeveralRingsComeInTheirOrder) {
  wire::RingWriter rings[] = {add_ring(wire::BlockKind::HeapRing), add_ring(wire::BlockKind::HeapRing)};
  for (const uint64_t number : {0, 1, 2, 3})
    push(
        rings[number % 3 % 2],
        std::array<uint64_t, 5>{number, static_cast<uint64_t>(wire::HeapEventKind::Free), 50 + number, 0, 0});
  header().heap.next = 4;
  header().heap.lost_allocations = 3;
  HeapRings(host).read([](const RawSample&) { return Context(); }, batch);
  EXPECT_THAT(
      batch.heap,
      testing::ElementsAre(testing::Field(&HeapEvent::address, 50), testing::Field(&HeapEvent::address, 51),
                           testing::Field(&HeapEvent::address, 52), testing::Field(&HeapEvent::address, 53)));
  EXPECT_EQ(batch.lost, 3);
}

TEST_F(Sources, TalliesAddUpOverThreadsAndBetweenTwoMoments) {
  add_function(2, kPlain);
  wire::Tally& one = add_tally(0, 2);
  wire::Tally& two = add_tally(1, 2);
  host.blocks.read_new();
  end_call(one, 1000);
  EndedCalls since(host);
  end_call(one, 2000);
  end_call(two, 4000);
  CallTotals totals(host);
  EXPECT_EQ(totals.refresh(false).size(), 1);
  EXPECT_TRUE(totals.refresh(false).empty());
  const auto calls_and_time = [](const profile::CallStats& stats) {
    return std::pair(stats.calls, stats.timing.value_or(profile::Timing()).total_ns);
  };
  EXPECT_THAT(calls_and_time(totals.of(host.functions.profiled[0])), testing::Pair(3, 7000));
  EXPECT_THAT(calls_and_time(since.until_now().at(0).second), testing::Pair(2, 6000));
}

TEST(ProcFiles, AreReadWhateverTheName) {
  const std::string status =
      "Name:\tPid:\t9\nTracerPid:\t5\nPid:\t7\nNSpid:\t7\t1\nVmData:\t     360 kB\nSigBlk:\t00ff\n";
  EXPECT_EQ(status_value(status, "Name"), "Pid:\t9");
  EXPECT_EQ(status_number(status, "Pid"), 7);
  EXPECT_EQ(status_number(status, "NSpid"), 1);
  EXPECT_EQ(status_number(status, "VmData"), 360);
  EXPECT_EQ(status_number(status, "SigBlk", 16), 255);
  EXPECT_EQ(status_value(status, "Uid"), "");
  EXPECT_EQ(stat_number("7 (a) 1 2) S 42 7", StatField::Parent), 42);
  EXPECT_EQ(stat_number("7 (a) S 42 7", StatField::Cpu), 0);
  EXPECT_EQ(read_stat_number(static_cast<uint32_t>(getpid()), StatField::Parent), getppid());
}

}  // namespace
}  // namespace nexus::collector
