#include <gmock/gmock.h>

#include "collector/sinks/trace_keeper.h"
#include "traced_process.h"

namespace nexus::collector {
namespace {

using Lines = std::vector<std::string>;
using Occasion = TraceKeeper::Occasion;

class Keeper : public testing::Test, public TracedProcess {
 public:
  Keeper() {
    tracks.write_to(writer, true);
    tracks.define_new_functions();
    tracks.set_origin(origin());
  }
  void add(TraceKeeper& keeper, const std::vector<uint64_t>& words, size_t ring = 0) const {
    keeper.add(ring, words, host.clock.now());
  }
  // The file has room only at every other question, so all that is written has been interrupted.
  Lines pass(TraceKeeper& keeper, Occasion occasion, uint64_t time_ns, const std::vector<Call>& calls = {}) {
    keeper.add_calls(calls, 0);
    keeper.begin_pass(occasion, origin() + time_ns);
    for (bool has_room = true; !keeper.end_pass([&] { return has_room = !has_room; });) {
    }
    return writer.take_lines();
  }
  // A keeper adds a nanosecond at the start and two at the end.
  [[nodiscard]] Call ended(uint64_t from_ns, uint64_t until_ns) const {
    return {{}, 7, {origin() + from_ns + 1, origin() + until_ns - 2}};
  }
  [[nodiscard]] Call open(uint64_t from_ns, bool is_slow) const {
    return {{}, 7, {origin() + from_ns + 1, 0}, true, is_slow};
  }

  SpellingWriter writer;
  TraceTracks tracks{host, [](const Function&) { return TraceTracks::Mode::Timed; }};
};

TEST_F(Keeper, CallsAreCutAtTheEdgesOfASlowCallOnAllThreads) {
  SlowCallKeeper keeper(host.clock, tracks, SIZE_MAX);
  add(keeper, {start(7), enter(F, 10), enter(G, 20), exit(G, 30), enter(G, 110), exit(G, 120), exit(F, 300)});
  add(keeper, {start(8), enter(G, 50), exit(G, 150), enter(G, 250), exit(G, 260)}, 1);
  EXPECT_EQ(pass(keeper, Occasion::Flush, 400, {ended(100, 200)}),
            (Lines{"7 100 resume f 90", "8 100 resume g 50", "7 110 .enter g", "7 120 .exit g 10",
                   "8 150 exit g 100", "7 200 suspend f 190"}));
}

TEST_F(Keeper, EventsWaitWhileACallMayStillBecomeSlowAndFlowOnceItIs) {
  SlowCallKeeper keeper(host.clock, tracks, SIZE_MAX);
  add(keeper, {start(7), enter(G, 20), exit(G, 30), enter(F, 110)});
  EXPECT_EQ(pass(keeper, Occasion::Flush, 150, {open(100, false)}), Lines{});
  EXPECT_EQ(pass(keeper, Occasion::Flush, 200, {open(100, true)}), Lines{"7 110 enter f"});
  add(keeper, {exit(F, 210), enter(G, 310), exit(G, 320)});
  EXPECT_EQ(pass(keeper, Occasion::Flush, 400, {ended(100, 300), open(305, false)}),
            Lines{"7 210 exit f 100"});
  EXPECT_EQ(pass(keeper, Occasion::Exit, 500), Lines{});
  EXPECT_EQ(keeper.describe(), " during 1 slow call");
  keeper.add_calls({}, 3);
  EXPECT_EQ(keeper.describe(), " during 1 slow call; 3 slow calls are missing");
}

TEST_F(Keeper, OverlappingSlowCallsGiveEachEventOnceInWhicheverOrderTheyEnd) {
  SlowCallKeeper keeper(host.clock, tracks, SIZE_MAX);
  add(keeper, {start(7), enter(F, 110), enter(G, 160), exit(G, 170), exit(F, 290)});
  EXPECT_EQ(pass(keeper, Occasion::Flush, 250, {ended(150, 200), open(100, false)}), Lines{});
  EXPECT_EQ(pass(keeper, Occasion::Flush, 400, {ended(100, 300)}),
            (Lines{"7 110 enter f", "7 160 .enter g", "7 170 .exit g 10", "7 290 exit f 180"}));
}

TEST_F(Keeper, ASlowCallThatHasLostEventsToTheBoundSaysSo) {
  SlowCallKeeper keeper(host.clock, tracks, 200);
  add(keeper, {start(7), enter(F, 110), enter(G, 120), exit(G, 130)});
  add(keeper, {enter(G, 140), exit(G, 150)});
  EXPECT_EQ(pass(keeper, Occasion::Flush, 160, {open(100, false)}), Lines{});
  EXPECT_EQ(pass(keeper, Occasion::Flush, 400, {ended(100, 300)}),
            (Lines{"7 131 resume f 21", "7 140 .enter g", "7 150 .exit g 10", "7 300 suspend f 190"}));
  EXPECT_THAT(keeper.describe(), testing::HasSubstr("first events of some did not fit"));
}

TEST_F(Keeper, EachFlushStartsTheFileAnewWithTheLastMoments) {
  int emptied = 0;
  LastMomentsKeeper keeper(host.clock, tracks, SIZE_MAX, 100, [&] { return ++emptied != 0; });
  add(keeper, {start(7), enter(F, 10), enter(G, 20), exit(G, 30), enter(G, 160), exit(G, 170)});
  EXPECT_EQ(pass(keeper, Occasion::Routine, 180), Lines{});
  EXPECT_EQ(pass(keeper, Occasion::Flush, 200),
            (Lines{"7 100 resume f 90", "7 160 .enter g", "7 170 .exit g 10", "7 200 suspend f 190"}));
  add(keeper, {exit(F, 240)});
  EXPECT_EQ(pass(keeper, Occasion::Exit, 250),
            (Lines{"7 150 resume f 140", "7 160 .enter g", "7 170 .exit g 10", "7 240 exit f 230"}));
  EXPECT_EQ(pass(keeper, Occasion::Death, 300), Lines{});
  EXPECT_EQ(emptied, 1);
}

TEST_F(Keeper, TheLastMomentsBeforeADeathEndWithTheLastEventAndShrinkToTheBound) {
  LastMomentsKeeper keeper(host.clock, tracks, 200, 100, [] { return true; });
  add(keeper, {start(7), enter(G, 20), exit(G, 30)});
  add(keeper, {enter(G, 40), exit(G, 50)});
  EXPECT_EQ(pass(keeper, Occasion::Death, 900), (Lines{"7 40 enter g", "7 50 exit g 10"}));
  EXPECT_EQ(keeper.describe(), " of the last 19ns, since no more fit into memory");
}

}  // namespace
}  // namespace nexus::collector
