// Samples from outside have no clock readings, so polls settle them. The process's clock still equals what is billed.
#include <gtest/gtest.h>

#include <map>

#include "collector/accounting/accountant.h"
#include "simulated_thread.h"

namespace nexus::collector {
namespace {

class Outside {
 public:
  explicit Outside(Remainder unseen) : unseen_(unseen) { census(); }

  // `clock_ns` is what each period adds to the thread's clock. Place 0 takes no samples.
  void run(uint32_t tid, Place place, uint64_t periods, uint64_t clock_ns = kMs) {
    clocks_[tid] += periods * clock_ns;
    process_ns_ += periods * clock_ns;
    for (; place != 0 && periods > 0; --periods) {
      Record sample = make(RecordKind::OutsideSample, tid);
      sample.context.stack = std::make_shared<const Stack>(Stack{{{nullptr, place}}});
      accountant_.add(sample);
    }
  }
  void end(uint32_t tid) { clocks_.erase(tid); }

  // The clocks are read up to `lag_ns` behind.
  void census(uint64_t lag_ns = 0) {
    uint64_t process_ns = process_ns_;
    for (const auto& [tid, clock_ns] : clocks_) {
      Record poll = make(RecordKind::Poll, tid);
      poll.readings.cpu_ns = clock_ns - std::min(lag_ns, clock_ns);
      process_ns -= std::min(lag_ns, clock_ns);
      poll.is_sampled_from_outside = true;
      poll.silence = unseen_;
      accountant_.add(poll);
    }
    Record census = make(RecordKind::Census, 0);
    census.readings.cpu_ns = process_ns;
    accountant_.add(census);
  }

  Totals finish() {
    census();
    accountant_.add(make(RecordKind::SamplingEnd, 0));
    Totals totals;
    for (const Sample& sample : accountant_.take_samples()) {
      totals.cpu_ns += sample.values[kTime];
      if (sample.remainder != Remainder::None) totals.remainders[sample.remainder] += sample.values[kTime];
      if (const auto& stack = sample.context.stack)
        totals.in_calls[{stack->frames[0].address, sample.activity}] += sample.values[kTime];
    }
    EXPECT_EQ(totals.cpu_ns, process_ns_);
    return totals;
  }

 private:
  Record make(RecordKind kind, uint32_t tid) {
    Record record;
    record.kind = kind;
    record.time_ns = ++time_ns_;
    record.context.tid = tid;
    record.context.scopes = {{.function = 0, .relation = wire::Relation::Other}};
    record.intervals = {.perf_ns = kMs, .tick_ns = kTick};
    return record;
  }

  Remainder unseen_;
  Accountant accountant_{1};
  std::map<uint32_t, uint64_t> clocks_;
  uint64_t process_ns_ = 0;
  uint64_t time_ns_ = 0;
};

TEST(FromOutside, KernelTimeThatMayNotBeSampledIsNamed) {
  Outside process(Remainder::Kernel);
  for (int round = 0; round < 10; ++round) {
    process.run(1, 7, 30);
    process.run(1, 0, 20);
    process.census();
  }
  const Totals totals = process.finish();
  EXPECT_EQ(totals.named(Remainder::Kernel), 198 * kMs);
  EXPECT_EQ(totals.at(7), 302 * kMs);
}

TEST(FromOutside, PollsThatLagInventNoKernelTime) {
  Outside process(Remainder::Kernel);
  for (uint64_t round = 0; round < 20; ++round) {
    process.run(1, 7, 25);
    process.census(round % 2 * kTick);
  }
  EXPECT_EQ(process.finish().at(7), 500 * kMs);
}

TEST(FromOutside, TimeThatAHypervisorTookIsNotBilled) {
  Outside process(Remainder::None);
  for (int round = 0; round < 20; ++round) {
    process.run(1, 7, 30, 800 * kUs);
    process.run(1, 8, 10, 800 * kUs);
    process.census();
  }
  EXPECT_NEAR(process.finish().at(7), 480 * kMs, 5 * kMs);
}

TEST(FromOutside, AThreadThatEndsBetweenPollsKeepsItsSamples) {
  Outside process(Remainder::None);
  process.run(1, 7, 20);
  process.run(2, 8, 30);
  process.run(3, 0, 40, 500 * kUs);
  process.end(2);
  process.end(3);
  process.census();
  process.run(1, 7, 15);
  process.end(1);
  process.census();
  const Totals totals = process.finish();
  EXPECT_EQ(totals.at(7), 35 * kMs);
  EXPECT_EQ(totals.at(8), 30 * kMs);
  EXPECT_EQ(totals.named(Remainder::BriefThreads), 20 * kMs);
}

}  // namespace
}  // namespace nexus::collector
