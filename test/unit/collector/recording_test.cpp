// What a recording takes, and under which stacks and labels.
#include "recorded_process.h"

namespace nexus::collector {
namespace {

struct Recordings : testing::Test, RecordedProcess {
  Recording& file = open();
};

const Scope kRequest{wire::kRequestScope, wire::Relation::Other};
const Scope kWallRequest{wire::kWallRequestScope, wire::Relation::Other};

TEST_F(Recordings, AFileTakesASampleOnceUnderItsInnermostFunction) {
  Recording& other = open();
  const Scope outer = add_function("outer", kPlain, &file);
  const Scope inner = add_function("inner", kPlain, &file);
  const Scope elsewhere = add_function("elsewhere", kPlain, &other);
  add({sample_in("ab", {inner, elsewhere, outer}, 5), sample_in("a", {outer}, 7),
       sample_in("c", {elsewhere}, 11), sample_in("d", {}, 13)});
  EXPECT_EQ(stacks_of(profile_of(file), "cpu", {"function", "scope", "thread", "tid"}),
            (Stacks{{"a;b inner inside main 7", 5}, {"a outer inside main 7", 7}}));
  EXPECT_EQ(stacks_of(profile_of(other), "cpu"), (Stacks{{"a;b", 5}, {"c", 11}}));
}

TEST_F(Recordings, CarriedWorkStaysSoInTheFunctionsThatItCalls) {
  const Scope own = add_function("own", kPlain, &file);
  add({sample_in("a", {own, {add_function("caller", kPlain, &file).function, wire::Relation::Carried}}, 5)});
  EXPECT_EQ(stacks_of(profile_of(file), "cpu", {"function", "scope"}), (Stacks{{"a own carried", 5}}));
}

TEST_F(Recordings, ALateFunctionWithTheWallClockGivesEarlierSamplesAState) {
  const Scope plain = add_function("plain", kPlain, &file);
  add({sample_in("a", {plain}, 5), sample_in("b", {plain}, 7, Activity::Asleep)});
  EXPECT_EQ(stacks_of(profile_of(file), "cpu", {"state"}), (Stacks{{"a -", 5}}));
  add({sample_in("c", {add_function("waits", kWall, &file)}, 11, Activity::WaitingForCpu)});
  EXPECT_EQ(stacks_of(profile_of(file), "wall", {"state"}),
            (Stacks{{"a running", 5}, {"c;[waiting for a CPU] blocked", 11}}));
}

TEST_F(Recordings, ASourcesLabelsArePassedOn) {
  Sample sample = sample_in("a", {add_function("f", kPlain, &file)}, 5);
  sample.context.labels = {{"target", "pipe", std::nullopt, {}}};
  add({sample});
  EXPECT_EQ(stacks_of(profile_of(file), "cpu", {"target"}), (Stacks{{"a pipe", 5}}));
}

TEST_F(Recordings, TheFunctionStandsInForWhatAStackLacks) {
  Samples samples(3, sample_in("", {add_function("f", kPlain, &file)}, 5));
  samples[0].context.stack = stack_from("b", Stack::Root::Incomplete);
  samples[1].context.stack = samples[2].context.stack = nullptr;
  samples[1].remainder = Remainder::Lost;
  samples[2].remainder = Remainder::Unwanted;
  add(samples);
  EXPECT_EQ(stacks_of(profile_of(file), "cpu"), (Stacks{{"[incomplete];f;b", 5}, {"f;[lost]", 5}}));
}

TEST_F(Recordings, GeneratedCodeKeepsTheNameThatItHadAsItRan) {
  const Scope call = add_function("f", kPlain, &file);
  for (const char* name : {"f", "later"}) {
    PerfMap names("");
    names.add(absl::StrCat("61 1 ", name, "\n"));
    recorder.set_generated(names);
    Sample sample = sample_in("", {call}, 5);
    sample.context.stack = stack_from("a", Stack::Root::Truncated);
    add({sample});
  }
  EXPECT_EQ(stacks_of(profile_of(file), "cpu"), (Stacks{{"[truncated];f", 5}, {"[truncated];f;later", 5}}));
}

TEST_F(Recordings, ALabelHasALimitedNumberOfValues) {
  const Scope call = add_function("f", kPlain, &file);
  Samples samples;
  for (uint32_t tid = 1; tid <= 3000; ++tid) {
    samples.push_back(sample_in("a", {call}, tid == 2900 ? base::kSecond : 1));
    samples.back().context.tid = tid;
    samples.back().context.thread = absl::StrCat("t", tid);
  }
  add(samples);
  Stacks stacks = stacks_of(profile_of(file), "cpu", {"thread", "tid"});
  EXPECT_EQ(stacks.size(), LabelLimits::kMostValues + 2);
  EXPECT_EQ(stacks["a t2900 2900"], base::kSecond);
  EXPECT_EQ(stacks["a [other] -"], 3000 - LabelLimits::kMostValues - 1);
}

TEST_F(Recordings, AWaitLosesItsHolderOnceTheClaimIsRefuted) {
  const auto claim = std::make_shared<HoldClaim>(HoldClaim::Open);
  Sample wait = sample_in("w", {add_function("f", kWall, &file)}, 5, Activity::Asleep);
  wait.contention =
      std::make_shared<Contention>(Contention{"m", "other", {{*stack_from("h")}}, false, {{claim, 0}}});
  add({wait, wait});
  EXPECT_EQ(stacks_of(profile_of(file), "wall", {"lock", "holder"}), (Stacks{{"w;[held by];h m other", 10}}));
  EXPECT_TRUE(file.take_has_changed());
  EXPECT_FALSE(file.take_has_changed());
  *claim = HoldClaim::Refuted;
  EXPECT_TRUE(file.take_has_changed());
  EXPECT_EQ(stacks_of(profile_of(file), "wall", {"lock", "holder"}), (Stacks{{"w m -", 10}}));
}

TEST_F(Recordings, ARequestTakesAllThreadsOrThoseInsideItsFunction) {
  Recording& all = open(Selection(Selection::Kind::Time, kPlain));
  Recording& chosen = open(Selection(Selection::Kind::Time, kWall, "out*"));
  const Scope outer = add_function("outer", kPlain, nullptr);
  const Scope inner = add_function("inner", kPlain, nullptr);
  add({sample_in("a", {inner, outer, kRequest}, 5), sample_in("b", {kRequest}, 7),
       sample_in("c", {outer}, 11), sample_in("d", {outer, kWallRequest}, 13, Activity::Asleep)},
      {allocation("e", {outer, kRequest}, 1, 17)});
  EXPECT_EQ(stacks_of(profile_of(all), "cpu", {"function"}), (Stacks{{"a inner", 5}, {"b -", 7}}));
  EXPECT_EQ(stacks_of(profile_of(chosen), "wall", {"function"}), (Stacks{{"a outer", 5}, {"d outer", 13}}));
}

TEST_F(Recordings, ALowerRateKeepsTheTotal) {
  add(Samples(10'000,
              sample_in("a", {add_function("f", options_with([](auto& each) { each.hz = 100; }), &file)})));
  EXPECT_NEAR(static_cast<double>(stacks_of(profile_of(file), "samples")["a"]), 1000, 1);
  EXPECT_NEAR(static_cast<double>(stacks_of(profile_of(file), "cpu")["a"]), 1e10, 1e7);
}

Scope call_of(Scope function, uint64_t id) {
  function.call = id;
  return function;
}

Call ended_slow(const Scope& call) { return {call.id(), 7, {}}; }

TEST_F(Recordings, OnlyTheCallThatWasSlowIsKeptThoughOthersBeganAtTheSameCount) {
  const Scope one = add_function("one", kSlow, &file);
  const Scope two = add_function("two", kSlow, &file);
  const Scope slow = call_of(one, wire::call_id(kSlow, 3, 1000));
  add({sample_in("a", {slow}, 5), sample_in("b", {call_of(one, wire::call_id(kSlow, 4, 1000))}, 7),
       sample_in("c", {call_of(two, slow.call)}, 11)});
  EXPECT_EQ(stacks_of(profile_of(file), "cpu"), Stacks());
  add({sample_in("d", {call_of(two, 1), slow}, 13)}, {}, {ended_slow(slow)});
  EXPECT_EQ(stacks_of(profile_of(file), "cpu"), (Stacks{{"a", 5}, {"d", 13}}));
}

TEST_F(Recordings, ACallHasItsRankWhileItIsAmongTheSlowest) {
  const Scope function = add_function("f", kSlow, &file);
  const Scope first = call_of(function, 1);
  const Scope second = call_of(function, 2);
  add({sample_in("a", {first}, 5), sample_in("a", {second}, 7)}, {}, {ended_slow(first), ended_slow(second)});
  const auto with_slowest = [&](std::vector<profile::SlowCall> calls) {
    profile::CallStats stats{"f", 2, 2, profile::Timing()};
    stats.timing->slowest = std::move(calls);
    return stacks_of(profile_of(file, {0, 0, {{functions.find(function.function), stats}}}), "cpu", {"call"});
  };
  EXPECT_EQ(with_slowest({{0, 7, 7, "", 2}, {0, 5, 7, "", 1}}), (Stacks{{"a 1", 7}, {"a 2", 5}}));
  for (int write = 0; write < 3; ++write)
    EXPECT_EQ(with_slowest({{0, 7, 7, "", 2}}), (Stacks{{"a 1", 7}, {"a -", 5}}));
  with_slowest({});
  with_slowest({});
  EXPECT_EQ(delivered.sums.rows.size(), 1);
}

TEST_F(Recordings, ManySlowCallsBetweenTwoWritesTakeNoRoom) {
  const Scope function = add_function("f", kSlow, &file);
  for (uint64_t id = 1; id <= 30'000; ++id)
    add({sample_in("abc", {call_of(function, id)}, 5)}, {}, {{call_of(function, id).id(), 7, {0, id % 100}}});
  EXPECT_EQ(stacks_of(profile_of(file), "cpu"), (Stacks{{"a;b;c", 150'000}}));
  EXPECT_LE(delivered.sums.rows.size(), 1 + profile::kSlowestCalls);
}

TEST_F(Recordings, FastCallsMakeRoomBeforeAnOpenOneDoes) {
  const Scope function = add_function("f", kSlow, &file);
  for (uint64_t id = 1; !recorder.is_crowded(); ++id)
    add({sample_in(id == 1 ? "a" : "b", {call_of(function, id)}, 5)});
  recorder.add({.records = {},
                .samples = {},
                .heap = {},
                .calls = {{call_of(function, 1).id(), 7, {}, true, false}},
                .has_open_calls = true});
  EXPECT_FALSE(recorder.is_crowded());
  add({}, {}, {ended_slow(call_of(function, 1)), ended_slow(call_of(function, 2))});
  EXPECT_EQ(stacks_of(profile_of(file), "cpu"), (Stacks{{"a", 5}}));
  EXPECT_EQ(delivered.header.sampling, (profile::Sampling{delivered.remarks.rate_hz, 0}));
}

TEST_F(Recordings, ThePeakIsOfOneMoment) {
  const Scope call = add_function("f", kMemory, &file);
  add({}, {allocation("a", {call}, 1, 100), allocation("b", {call}, 2, 50), free_of(1),
           allocation("c", {call}, 3, 70), allocation("d", {}, 4, 999)});
  const profile::Profile profile = profile_of(file);
  EXPECT_EQ(stacks_of(profile, "alloc_space"), (Stacks{{"a", 100}, {"b", 50}, {"c", 70}}));
  EXPECT_EQ(stacks_of(profile, "inuse_space"), (Stacks{{"b", 50}, {"c", 70}}));
  EXPECT_EQ(stacks_of(profile, "peak_space"), (Stacks{{"a", 100}, {"b", 50}}));
}

TEST_F(Recordings, TheMemoryOfASlowCallIsPlayedBackInOrder) {
  const Scope call = call_of(add_function("f", kSlow, &file), 1);
  add({}, {allocation("a", {call}, 1, 100), free_of(1), allocation("b", {call}, 2, 50),
           allocation("c", {call_of(call, 2)}, 3, 70)});
  add({}, {}, {ended_slow(call)});
  EXPECT_EQ(stacks_of(profile_of(file), "peak_space"), (Stacks{{"a", 100}}));
  add({}, {free_of(2)});
  EXPECT_EQ(stacks_of(profile_of(file), "inuse_space"), Stacks());
}

TEST_F(Recordings, ABlockMayOutliveARecording) {
  const Scope call = add_function("f", kMemory, &file);
  Recording& request = open(Selection(Selection::Kind::Memory, kMemory));
  add({}, {allocation("a", {call}, 1, 100)});
  EXPECT_EQ(stacks_of(profile_of(request), "inuse_space"), (Stacks{{"a", 100}}));
  recorder.close(request);
  add({}, {free_of(1)});
  EXPECT_EQ(stacks_of(profile_of(file), "inuse_space"), Stacks());
}

}  // namespace
}  // namespace nexus::collector
