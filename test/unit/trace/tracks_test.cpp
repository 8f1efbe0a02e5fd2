#include <gmock/gmock.h>

#include "traced_process.h"

namespace nexus::collector {
namespace {

using Lines = std::vector<std::string>;
using Mode = TraceTracks::Mode;
using wire::EventKind;

class Tracks : public testing::Test, public TracedProcess {
 public:
  void begin(Mode mode = Mode::Timed, bool is_timeline = true) {
    mode_ = mode;
    tracks.write_to(writer, is_timeline);
    tracks.define_new_functions();
    tracks.set_origin(origin());
  }
  Lines convert(const std::vector<uint64_t>& words, size_t ring = 0) {
    tracks.convert(ring, words, host.clock.now());
    return writer.take_lines();
  }
  Lines cut() {
    tracks.cut_open_calls();
    return writer.take_lines();
  }

  SpellingWriter writer;
  TraceTracks tracks{host,
                     [this](const Function& each) { return each.index == Other ? Mode::Unwanted : mode_; }};

 private:
  Mode mode_ = Mode::Timed;
};

TEST_F(Tracks, CallsNestAcrossBatchesAndUnwantedOnesLeaveNoGap) {
  begin();
  EXPECT_EQ(convert({start(7), enter(F, 1), enter(Other, 2), enter(G, 3)}),
            (Lines{"7 1 enter f", "7 3 .enter g"}));
  EXPECT_EQ(convert({event(EventKind::Throw, G, 5), exit(Other, 6), exit(F, 9)}),
            (Lines{"7 5 .throw g 2", "7 9 exit f 8"}));
  EXPECT_EQ(tracks.event_count(), 4);
}

TEST_F(Tracks, TimeNeverGoesBackOnAThread) {
  begin();
  EXPECT_EQ(convert({start(7), enter(F, 10), exit(F, 8)}), (Lines{"7 10 enter f", "7 10 exit f"}));
}

TEST_F(Tracks, ALateTraceLeavesOutCallsThatBeganBeforeIt) {
  begin(Mode::IfTimed);
  const uint64_t untimed = wire::make_event(EventKind::Enter, G, 0);
  EXPECT_EQ(convert({start(7), enter(F, -5), untimed, enter(F, 2), exit(F, 3), exit(G, 4), exit(F, 5)}),
            (Lines{"7 2 enter f", "7 3 exit f 1"}));
}

TEST_F(Tracks, DroppedCallsAreWholeAndCountedEvenInRecursion) {
  begin();
  convert({start(7), enter(F, 1), enter(F, 2)});
  tracks.set_dropping(true);
  EXPECT_EQ(convert({exit(F, 3), enter(F, 4), enter(F, 5), exit(F, 6)}), (Lines{"7 3 .exit f 1"}));
  tracks.set_dropping(false);
  EXPECT_EQ(convert({enter(F, 7), exit(F, 8), exit(F, 9), exit(F, 10)}),
            (Lines{"7 7 .enter f", "7 8 .exit f 1", "7 10 exit f 9"}));
  EXPECT_EQ(tracks.dropped_count(), 4);
}

TEST_F(Tracks, ATimelineCutsOpenCallsAndResumesThoseThatGoOn) {
  begin();
  convert({start(7), enter(F, 1), enter(G, 2)});
  EXPECT_EQ(cut(), (Lines{"7 1000 .exit g 998", "7 1000 exit f 999"}));
  EXPECT_EQ(cut(), Lines{});
  EXPECT_EQ(convert({exit(G, 1005)}), (Lines{"7 1000 resume f", "7 1000 .resume g", "7 1005 .exit g 5"}));
}

TEST_F(Tracks, ATextFileLeavesCallsOpen) {
  begin(Mode::Timed, false);
  convert({start(7), enter(F, 1)});
  EXPECT_EQ(cut(), Lines{});
}

TEST_F(Tracks, TwoThreadsWithOneIdTakeTurns) {
  begin();
  convert({start(7), enter(F, 1)}, 0);
  EXPECT_EQ(convert({start(7), enter(G, 5)}, 1), (Lines{"7 1 exit f", "7 ends", "7 5 enter g"}));
}

TEST_F(Tracks, AThreadIsNamedWithItsFirstEvent) {
  begin();
  std::vector<uint64_t> words{start(7), wire::make_event(EventKind::Note, 0, 'w')};
  for (uint32_t piece = 1; piece < wire::kNamePieces; ++piece)
    words.push_back(wire::make_event(EventKind::Note, piece, 0));
  EXPECT_EQ(convert(words), Lines{});
  EXPECT_EQ(convert({enter(F, 1), exit(F, 2), wire::make_event(EventKind::ThreadEnd, 0, 0)}),
            (Lines{"7 is w", "7 1 enter f", "7 2 exit f 1", "7 ends"}));
}

TEST_F(Tracks, ACoroutineMayBeSeenToResumeBeforeItSuspends) {
  begin();
  EXPECT_EQ(convert({start(8), wire::make_note(wire::Note::Resumes, 42),
                     wire::make_note(wire::Note::Started, origin() + 10), event(EventKind::Resume, F, 50),
                     exit(F, 60)},
                    1),
            (Lines{"8 50 resume f 40", "8 60 exit f 50"}));
  convert(
      {start(7), enter(F, 10), wire::make_note(wire::Note::Awaits, 42), event(EventKind::Suspend, F, 20)});
  EXPECT_EQ(cut(), Lines{});
}

TEST_F(Tracks, ACoroutineThatStaysSuspendedEndsWithTheTrace) {
  begin();
  convert(
      {start(7), enter(F, 10), wire::make_note(wire::Note::Awaits, 42), event(EventKind::Suspend, F, 20)});
  EXPECT_EQ(cut(), (Lines{"7 1001 resume f 991", "7 1001 exit f 991"}));
}

TEST_F(Tracks, AnUnknownFunctionIsDamage) {
  begin();
  EXPECT_EQ(convert({start(7), enter(99, 1)}), Lines{});
  EXPECT_FALSE(host.memory.is_intact());
}

TEST_F(Tracks, AnEventWithoutAThreadIsDamage) {
  begin();
  EXPECT_EQ(convert({enter(F, 1)}), Lines{});
  EXPECT_FALSE(host.memory.is_intact());
}

}  // namespace
}  // namespace nexus::collector
