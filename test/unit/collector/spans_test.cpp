// Recordings open, overlap and close at random, while simulated threads do anything.
#include "../accounting/random_history.h"
#include "collector/accounting/accountant.h"
#include "recorded_process.h"

namespace nexus::collector {
namespace {

// A thread's place is the address of its one frame.
std::string row_of(const Sample& sample) {
  const bool has_stack = sample.context.stack != nullptr;
  return absl::StrCat(has_stack ? sample.context.stack->frames[0].address : 0, " ", sample.context.tid, " ",
                      sample.activity == Activity::Running ? "running" : "blocked");
}

std::map<std::string, double> rows_of(const Snapshot& snapshot) {
  std::map<std::string, double> rows;
  for (const profile::Sample& row : snapshot.sums.rows) {
    uint64_t place = 0;
    for (const uint32_t frame : row.locations) place += snapshot.sums.frames[frame].code.address;
    const Labels& labels = snapshot.sums.label_sets[row.label_set];
    const profile::Label* tid = profile::find_label(labels, "tid");
    rows[absl::StrCat(place, " ", tid != nullptr ? tid->number.value_or(0) : 0, " ",
                      profile::find_label(labels, "state")->text)] += static_cast<double>(row.values[kTime]);
  }
  return rows;
}

uint64_t time_in(const Snapshot& snapshot, const char* state) {
  uint64_t ns = 0;
  for (const auto& [row, value] : rows_of(snapshot))
    ns += row.ends_with(state) ? static_cast<uint64_t>(value) : 0;
  return ns;
}

double share_within(Span sample, Span recording) {
  if (sample.from_ns == sample.until_ns)
    return sample.from_ns >= recording.from_ns && sample.from_ns < recording.until_ns ? 1 : 0;
  const uint64_t from_ns = std::max(sample.from_ns, recording.from_ns);
  const uint64_t until_ns = std::max(from_ns, std::min(sample.until_ns, recording.until_ns));
  return static_cast<double>(until_ns - from_ns) / static_cast<double>(sample.until_ns - sample.from_ns);
}

class Replay : RecordedProcess {
 public:
  struct Opened {
    Recording* recording;
    Span span;
    size_t samples_by_open;
    size_t samples_by_end = SIZE_MAX;
    size_t samples_by_close = SIZE_MAX;
    Snapshot result{};
  };

  explicit Replay(History& history) : history_(history) {
    chain.push_back(begin(0));
    std::vector<Record> turn;
    for (Record& record : history.records()) {
      const uint64_t now_ns = record.time_ns;
      // The sources pass on only the scopes of known functions.
      for (const Scope& scope : record.context.scopes) {
        while (functions.find(scope.function) == nullptr) add_function("work", kWall, nullptr);
      }
      turn.push_back(std::move(record));
      if (history.happens(0.1)) take_turn(turn, now_ns + 1);
    }
    take_turn(turn, UINT64_MAX);
    for (Opened& each : chain) close(each);
    for (Opened& each : others) close(each);
  }

  Samples samples;  // that any profile may show
  uint64_t hidden_cpu_ns = 0;
  std::vector<Opened> chain;  // each begins where the one before it ends
  std::vector<Opened> others;

 private:
  Opened begin(uint64_t now_ns) {
    return {&open(Selection(Selection::Kind::Time, kWall), now_ns), {now_ns, UINT64_MAX}, samples.size()};
  }

  void end(Opened& each, uint64_t now_ns) const {
    each.recording->end_at(each.span.until_ns = now_ns);
    each.samples_by_end = samples.size();
  }

  void close(Opened& each) {
    if (each.recording == nullptr) return;
    each.result = each.recording->snapshot({});
    each.samples_by_close = samples.size();
    recorder.close(*std::exchange(each.recording, nullptr));
  }

  void take_turn(std::vector<Record>& records, uint64_t now_ns) {
    accountant_.add_in_order(records);
    records.clear();
    Samples more = accountant_.take_samples();
    for (Sample& sample : more) {
      sample.context.scopes.push_back({wire::kRequestScope, wire::Relation::Other});
      sample.context.scopes.push_back({wire::kWallRequestScope, wire::Relation::Other});
      EXPECT_LE(sample.span.until_ns - std::min(sample.span.until_ns, now_ns), 2 * kMs);
      if (is_shown(sample.remainder)) samples.push_back(sample);
      if (!is_shown(sample.remainder) && sample.activity == Activity::Running)
        hidden_cpu_ns += sample.values[kTime];
    }
    add(std::move(more));
    if (now_ns == UINT64_MAX) return;
    if (chain.size() < 6 && history_.happens(0.1)) {
      end(chain.back(), now_ns);
      chain.push_back(begin(now_ns));
    }
    for (Opened& each : others) {
      if (each.recording == nullptr || !history_.happens(0.15)) continue;
      each.span.until_ns == UINT64_MAX ? end(each, now_ns) : close(each);
    }
    if (others.size() < 8 && history_.happens(0.2)) others.push_back(begin(now_ns));
  }

  History& history_;
  Accountant accountant_{1};
};

void expect_the_samples_of_its_span(const Replay& replay, const Replay::Opened& opened) {
  std::map<std::string, double> expected;
  for (size_t index = opened.samples_by_open; index < opened.samples_by_close; ++index) {
    const Sample& sample = replay.samples[index];
    // A sample reaches a little ahead of its moment. That part stays with the recordings that were open as it came.
    const Span span{opened.span.from_ns, index < opened.samples_by_end ? UINT64_MAX : opened.span.until_ns};
    expected[row_of(sample)] += static_cast<double>(sample.values[kTime]) * share_within(sample.span, span);
  }
  std::map<std::string, double> rows = rows_of(opened.result);
  for (const auto& [row, ns] : rows) ASSERT_TRUE(expected.contains(row)) << row;
  // Each sample that is cut may be rounded by a nanosecond.
  for (const auto& [row, ns] : expected) ASSERT_NEAR(rows[row], ns, 20) << row;
}

TEST(Spans, EachRecordingGetsTheSamplesOfItsSpanAndTimeIsConserved) {
  size_t cut_samples = 0;
  for (uint64_t seed = 0; seed < 1000; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    History history(any_machine(random), seed);
    make_any_threads(history);
    const Replay replay(history);
    uint64_t cpu_ns = replay.hidden_cpu_ns;
    uint64_t blocked_ns = 0;
    for (const Replay::Opened& each : replay.others)
      ASSERT_NO_FATAL_FAILURE(expect_the_samples_of_its_span(replay, each));
    for (const Replay::Opened& each : replay.chain) {
      ASSERT_NO_FATAL_FAILURE(expect_the_samples_of_its_span(replay, each));
      cpu_ns += time_in(each.result, "running");
      blocked_ns += time_in(each.result, "blocked");
      cut_samples += std::ranges::count_if(replay.samples, [&](const Sample& sample) {
        return sample.span.from_ns < each.span.from_ns && each.span.from_ns < sample.span.until_ns;
      });
    }
    ASSERT_EQ(cpu_ns, history.truth.cpu_ns);
    for (const Sample& sample : replay.samples)
      blocked_ns -= sample.activity != Activity::Running ? sample.values[kTime] : 0;
    ASSERT_EQ(blocked_ns, 0);
  }
  EXPECT_GT(cut_samples, 300);
}

}  // namespace
}  // namespace nexus::collector
