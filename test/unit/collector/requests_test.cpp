// The queries of HTTP requests, and the answers that are made of the processes' parts.
#include <future>

#include "../profile/read_bytes.h"
#include "collector/listen/request_queue.h"
#include "recorded_process.h"

namespace nexus::collector {
namespace {

using testing::HasSubstr;

Query query_for(std::string_view path, const Parameters& parameters = {}) {
  return *parse_query(kind_at(path).value_or(Query::Kind::Cpu), parameters);
}

std::string error_of(Query::Kind kind, const Parameters& parameters) {
  return std::string(parse_query(kind, parameters).status().message());
}

TEST(Queries, HaveGosDefaults) {
  EXPECT_EQ(query_for("/debug/pprof/profile").duration_ns, 30 * base::kSecond);
  for (const char* path : {"/debug/pprof/heap", "/debug/pprof/allocs"}) {
    EXPECT_EQ(query_for(path, {{"gc", "1"}, {"debug", "0"}}).duration_ns, 0);
    EXPECT_EQ(query_for(path, {{"seconds", "1.5"}, {"seconds", "9"}}).duration_ns, 1500 * base::kMillisecond);
  }
  EXPECT_EQ(kind_at("/debug/pprof/goroutine"), std::nullopt);
}

TEST(Queries, NameWhatIsWrong) {
  for (const char* seconds : {"", "0", "-1", "601", "5s", "1e400"})
    EXPECT_THAT(error_of(Query::Kind::Cpu, {{"seconds", seconds}}), HasSubstr("from 0.001 to 600"));
  EXPECT_THAT(error_of(Query::Kind::Cpu, {{"secnds", "1"}}), HasSubstr("'seconds'"));
  EXPECT_THAT(error_of(Query::Kind::Wall, {{"format", "htm"}}), HasSubstr("'html'"));
  EXPECT_THAT(error_of(Query::Kind::Heap, {{"function", std::string(256, '*')}}),
              HasSubstr("1 to 255 bytes"));
  EXPECT_THAT(error_of(Query::Kind::Trace, {}), HasSubstr("match=GLOB is required"));
  EXPECT_THAT(error_of(Query::Kind::Trace, {{"match", "*"}, {"hz", "1"}}),
              HasSubstr("unknown parameter 'hz'"));
}

struct Answers : testing::Test, RecordedProcess {
  Reply reply_to(const Query& query, std::vector<Part> parts) {
    Answer answer(query, symbolizer);
    for (Part& part : parts) answer.add(part);
    return std::move(answer).finish();
  }
  static profile::Profile read(const Reply& reply) { return profile::read_valid(reply.body).profile; }

  Recording& totals = open(Selection(Selection::Kind::MemoryByCalls, kMemory));
  Scope outer = add_function("outer", kPlain, nullptr);
  Scope inner = add_function("inner", kPlain, nullptr);
};

TEST_F(Answers, OfMemoryHaveGosTypes) {
  add({}, {allocation("a", {}, 1, 100)});
  for (const auto& [path, shown] :
       {std::pair("/debug/pprof/heap", "inuse_space"), {"/debug/pprof/allocs", "alloc_space"}}) {
    const profile::Profile profile = read(reply_to(query_for(path), {{.snapshot = totals.snapshot({})}}));
    EXPECT_EQ(profile::describe_types(profile.sample_types),
              "alloc_objects/count, alloc_space/bytes, inuse_objects/count, inuse_space/bytes");
    EXPECT_EQ(profile.sample_types[profile.default_type].type, shown);
    EXPECT_EQ(profile.period_type, (profile::ValueType{"space", "bytes"}));
  }
}

TEST_F(Answers, WithSecondsAreTheChange) {
  add({}, {allocation("a", {}, 1, 100), allocation("b", {}, 2, 50)});
  const Recording::Baseline earlier = totals.baseline();
  add({}, {free_of(2), allocation("c", {}, 3, 70)});
  const profile::Profile profile = read(reply_to(query_for("/debug/pprof/heap", {{"seconds", "1"}}),
                                                 {{.snapshot = totals.snapshot({}, earlier)}}));
  EXPECT_EQ(stacks_of(profile, "inuse_space"), (Stacks{{"b", -50}, {"c", 70}}));
  EXPECT_EQ(stacks_of(profile, "alloc_space"), (Stacks{{"c", 70}}));
  EXPECT_EQ(profile.samples.size(), 2);
}

TEST_F(Answers, ChooseAFunctionAmongAllOpenCalls) {
  add({},
      {allocation("a", {inner, outer}, 1, 100), allocation("b", {inner}, 2, 50), allocation("c", {}, 3, 70)});
  const auto ask = [&](const Parameters& parameters) {
    return stacks_of(
        read(reply_to(query_for("/debug/pprof/heap", parameters), {{.snapshot = totals.snapshot({})}})),
        "inuse_space", {"function", "tid"});
  };
  EXPECT_EQ(ask({}), (Stacks{{"a inner -", 100}, {"b inner -", 50}, {"c - -", 70}}));
  EXPECT_EQ(ask({{"function", "outer"}}), (Stacks{{"a outer -", 100}}));
  EXPECT_EQ(ask({{"function", "inner"}, {"labels", "off"}}), (Stacks{{"a - -", 100}, {"b - -", 50}}));
}

TEST_F(Answers, TellOfProcessesThatAreMissing) {
  const Query query = query_for("/debug/pprof/heap");
  const Part missing{Part::Outcome::Missing, "it is stopped"};
  EXPECT_EQ(reply_to(query, {missing}).status, 503);
  EXPECT_EQ(reply_to(query, {missing, {Part::Outcome::NoMatch, "no such function"}}).body,
            "no such function\n");
  EXPECT_EQ(
      reply_to(query, {{.snapshot = totals.snapshot({})}, {Part::Outcome::Refused, "too large"}}).status,
      400);
  EXPECT_THAT(read(reply_to(query, {{.snapshot = totals.snapshot({})}, missing})).other_comments,
              testing::Contains("it lacks 1 of the program's processes: it is stopped"));
}

TEST_F(Answers, KeepWhatAnEndedProcessHasAllocated) {
  const auto header = std::make_unique<wire::Header>();
  const SharedMemory memory(std::as_writable_bytes(std::span(header.get(), 1)));
  std::promise<Reply> reply;
  RequestQueue queue(symbolizer);
  RequestQueue::Inbox living(queue, memory);
  add({}, {allocation("a", {}, 1, 100)});
  RequestQueue::Inbox(queue, memory).close(totals.snapshot({}).sums);
  queue.post(query_for("/debug/pprof/allocs"), [&](Reply made) { reply.set_value(std::move(made)); });
  EXPECT_EQ(header->doorbell, 1);
  living.take().at(0)->deliver({.snapshot = totals.snapshot({})});
  const profile::Profile profile = read(reply.get_future().get());
  EXPECT_EQ(stacks_of(profile, "alloc_space"), (Stacks{{"a", 200}}));
  EXPECT_EQ(stacks_of(profile, "inuse_space"), (Stacks{{"a", 100}}));
}

}  // namespace
}  // namespace nexus::collector
