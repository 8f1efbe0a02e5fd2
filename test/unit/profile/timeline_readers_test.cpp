#include <fcntl.h>
#include <gtest/gtest.h>

#include <random>

#include "base/system.h"
#include "profile/comments.h"
#include "profile/folded_writer.h"
#include "read_bytes.h"
#include "timeline/trace_writer.h"

namespace nexus::profile {
namespace {

using timeline::Event;
using timeline::EventKind;

// Well-nested calls of four functions, of which many begin or end at the same time.
std::vector<Event> random_events(std::mt19937& random) {
  std::vector<Event> events;
  std::vector<Event> open;
  for (uint64_t now_ns = 0; events.size() < 60 || !open.empty();
       now_ns += random() % 2 * (random() % 5'000)) {
    const auto depth = static_cast<uint32_t>(open.size());
    if (open.empty() || (events.size() < 60 && random() % 2 == 0)) {
      open.push_back({now_ns, 0, static_cast<uint32_t>(random() % 4), depth, EventKind::Enter, true});
      events.push_back(open.back());
      continue;
    }
    // Where a call of no length lies among others is not in a JSON trace.
    now_ns += now_ns == open.back().time_ns ? 1 : 0;
    events.push_back(
        {now_ns, now_ns - open.back().time_ns, open.back().function, depth - 1, EventKind::Exit, true});
    open.pop_back();
  }
  return events;
}

std::string trace_of(const std::string& ending, const std::vector<Event>& events, uint32_t pid = 7) {
  const base::Descriptor file(memfd_create("trace", 0));
  const auto writer = timeline::make_trace_writer({dup(file.get()), "trace" + ending, pid, "app"});
  writer->set_origin(86'400'000'000'123);
  for (uint32_t function = 0; function < 4; ++function)
    writer->define_function(function, "f\"}" + std::to_string(function));
  writer->name_thread(pid, "main");
  for (size_t at = 0; at < events.size(); at += 7)
    writer->write(pid, std::span(events).subspan(at, std::min<size_t>(7, events.size() - at)));
  EXPECT_TRUE(writer->finish().ok());
  return base::read_whole(file.get());
}

std::string stacks_and_calls(std::string_view trace) {
  const Profile profile = read_valid(trace).profile;
  std::string text = to_folded(profile);
  for (const CallStats& stats : profile.calls) text += to_comment(stats) + "\n";
  return text;
}

class TimelineInput : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(, TimelineInput, testing::Values(".json", ".pftrace"));

TEST_P(TimelineInput, GivesWhatTheTextOfTheSameEventsGives) {
  for (uint32_t seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    const std::vector<Event> events = random_events(random);
    ASSERT_EQ(stacks_and_calls(trace_of(GetParam(), events)), stacks_and_calls(trace_of(".log", events)))
        << seed;
  }
}

const std::vector<Event> kCoroutine = {{10, 0, 0, 0, EventKind::Enter, true},
                                       {15, 5, 0, 0, EventKind::Suspend, true},
                                       {100, 0, 0, 0, EventKind::Resume, true},
                                       {107, 7, 0, 0, EventKind::Exit, true}};

TEST_P(TimelineInput, CountsACoroutineOnce) {
  EXPECT_EQ(stacks_and_calls(trace_of(GetParam(), kCoroutine)), "f\"}0 12\ncalls=1 function=f\"}0\n");
}

TEST_P(TimelineInput, MayBeTheTracesOfTwoProcessesJoined) {
  const Profile profile =
      read_valid(trace_of(GetParam(), kCoroutine, 7) + trace_of(GetParam(), kCoroutine, 8)).profile;
  EXPECT_EQ(to_folded(profile), "f\"}0 24\n");
  EXPECT_EQ(profile.label_sets.back()[0].text, "main");
  EXPECT_EQ(profile.label_sets.back()[1].number, 8);
}

TEST(TimelineInputThatIsCut, IsRefusedAnywhereInJson) {
  const std::string whole = trace_of(".json", kCoroutine);
  for (size_t size = 0; size < whole.size() - 1; ++size)
    ASSERT_FALSE(read_bytes(whole.substr(0, size)).ok()) << size;
}

// A file that ends after a whole packet is what a program that still runs has written.
TEST(TimelineInputThatIsCut, IsRefusedInsideAPacket) {
  const std::string whole = trace_of(".pftrace", kCoroutine);
  for (size_t missing = 1; missing < 10; ++missing)
    EXPECT_EQ(error_of(whole.substr(0, whole.size() - missing)), "bad Perfetto trace: it is cut short");
}

TEST(JsonTrace, OfTheFirstReleaseHasACallerAfterItsCallee) {
  const std::string event = R"(","ph":"X","tid":1,"ts":1,"dur":2})";
  EXPECT_EQ(
      to_folded(
          read_valid(R"({"traceEvents":[{"name":"in)" + event + R"(,{"name":"out)" + event + "]}").profile),
      "out;in 2000\n");
}

TEST(JsonTrace, HasLimits) {
  const std::string start = R"({"traceEvents":[{"name":)";
  EXPECT_EQ(error_of(start + std::string(100, '[')),
            "bad JSON trace: it is nested deeper than the limit of 64");
  EXPECT_EQ(error_of(start + '"' + std::string(5 << 20, 'x')),
            "bad JSON trace: an event is larger than the limit of 4 MiB");
  EXPECT_EQ(error_of(start + R"("f","ph":"X","tid":1,"ts":1e300,"dur":1}]})"),
            "bad JSON trace: a call's start or duration is missing or out of range");
}

}  // namespace
}  // namespace nexus::profile
