// The rate of hz=auto falls during `nexus attach` and during an HTTP request. Times stay true, and counts follow them.
#include "collector/session/pipeline.h"
#include "collector/sources/sampling_rate.h"
#include "paper_probe.h"

namespace nexus::collector {
namespace {

// One busy thread, which is sampled from outside and polled at each turn.
struct FallingRate : testing::Test, RecordedProcess, Source {
  static constexpr uint64_t kTurnNs = 50 * base::kMillisecond;

  Record& add_record(Batch& batch, RecordKind kind) {
    Record& record = batch.records.emplace_back();
    record.kind = kind;
    record.time_ns = ++time_ns;
    record.context = {7, "main", {{.function = wire::kRequestScope, .relation = wire::Relation::Other}}, {}};
    record.intervals = {.perf_ns = status.period_ns, .tick_ns = 4 * base::kMillisecond};
    return record;
  }
  void read(const Turn& turn, Batch& batch) override {
    for (const uint64_t end_ns = cpu_ns + (place.empty() ? 0 : kTurnNs); cpu_ns < end_ns;) {
      cpu_ns += status.period_ns;
      time_ns += status.period_ns;
      Record& sample = add_record(batch, RecordKind::OutsideSample);
      sample.context.stack = stack_from(place);
      rate.count(sample);
    }
    Record& poll = add_record(batch, RecordKind::Poll);
    poll.readings.cpu_ns = cpu_ns;
    poll.is_sampled_from_outside = true;
    Record& census = add_record(batch, RecordKind::Census);
    census.context.tid = 0;
    census.readings.cpu_ns = cpu_ns;
    if (!turn.is_sampling) add_record(batch, RecordKind::SamplingEnd).context.tid = 0;
  }

  // `next_period_ns` settles the period of each turn.
  void run(std::string_view stack, uint64_t seconds, const std::function<uint64_t()>& next_period_ns) {
    if (cpu_ns == 0) pipeline.take_in({time_ns, true});
    place = stack;
    for (uint64_t turn = 0; turn < seconds * base::kSecond / kTurnNs; ++turn) {
      status.period_ns = next_period_ns();
      pipeline.take_in({time_ns + kTurnNs, true});
    }
    place = {};
  }
  void end() { pipeline.take_in({time_ns + base::kSecond, false}); }

  Recording& open_at(options::Rate hz) {
    return open(Selection(Selection::Kind::Time, options_with([&](auto& each) { each.hz = hz.hz; })),
                time_ns);
  }
  Recording& request(options::Rate hz) {
    requested.ask(hz);
    probe.host.functions.note_new_recording(hz);
    probe.host.functions.set_request_rates(requested, {});
    return open_at(hz);
  }

  // The recording has so many seconds on each stack, and counts them at `hz`.
  void expect(Recording& recording, const Stacks& seconds, double hz) {
    const profile::Profile profile = profile_of(recording);
    Stacks times = stacks_of(profile, "cpu");
    Stacks counts = stacks_of(profile, "samples");
    for (const auto& [stack, whole] : seconds) {
      const auto truth = static_cast<double>(whole);
      EXPECT_NEAR(static_cast<double>(times[stack]) / base::kSecond, truth, 0.02) << stack;
      EXPECT_NEAR(static_cast<double>(counts[stack]) / hz, truth, 0.02) << stack;
    }
    EXPECT_EQ(times.size(), seconds.size());
    EXPECT_THAT(delivered.remarks.notes, testing::IsEmpty());
  }

  PaperProbe probe;
  SamplingRate rate{probe.host};
  Rates requested;
  Pipeline pipeline{{this}, recorder, 1};
  std::string_view place;
  uint64_t cpu_ns = 0;
  uint64_t time_ns = base::kSecond;
};

TEST_F(FallingRate, LeavesTheProfileOfAnAttachmentTrue) {
  Recording& recording = open_at(options::kAutoRate);
  const auto period_ns = [this] { return auto_period_ns(cpu_ns); };
  run("a", 4, period_ns);
  run("b", 12, period_ns);
  run("c", 4, period_ns);
  end();
  expect(recording, {{"a", 4}, {"b", 12}, {"c", 4}}, 1000);
  // That is one over the mean of 1, 2, 5 and 10 ms.
  EXPECT_NEAR(static_cast<double>(delivered.remarks.rate_hz), 222, 2);
}

TEST_F(FallingRate, RisesAgainForANewRequestAndLeavesEveryReplyTrue) {
  const auto period_ns = [this] {
    rate.update(time_ns, 1, true);
    return probe.host.periods.usual_ns;
  };
  Recording& first = request(options::kAutoRate);
  Recording& fixed = request({200});
  run("a", 4, period_ns);
  EXPECT_EQ(status.period_ns, base::kMillisecond);
  run("b", 12, period_ns);
  EXPECT_EQ(status.period_ns, 5 * base::kMillisecond);
  Recording& second = request(options::kAutoRate);
  run("c", 4, period_ns);
  EXPECT_EQ(status.period_ns, base::kMillisecond);
  end();
  expect(first, {{"a", 4}, {"b", 12}, {"c", 4}}, 1000);
  expect(fixed, {{"a", 4}, {"b", 12}, {"c", 4}}, 200);
  expect(second, {{"c", 4}}, 1000);
}

}  // namespace
}  // namespace nexus::collector
