// One profile in the making: which samples it wants, from when to when, their sums, and the sink that gets them.
// A file, `nexus run`, an HTTP request and `nexus attach` are four ways to open one.
#pragma once

#include <functional>

#include "collector/recording/amount.h"
#include "collector/recording/heap_ledger.h"
#include "collector/recording/label_limits.h"
#include "collector/recording/labelled_calls.h"
#include "collector/recording/selection.h"
#include "collector/recording/time_measure.h"
#include "collector/recording/wakers.h"
#include "profile/call_stats.h"

namespace nexus::collector {

// A copy of a recording's sums. It may outlive the process, and be used on another thread.
struct Snapshot {
  SumTable sums;            // its rows have the values of header.sample_types, and its labels are final
  profile::Profile header;  // without samples or frames
  Remarks remarks;
};

// What the owner of a recording knows beside its samples.
struct Coverage {
  int64_t start_ns = 0;  // since the epoch
  int64_t duration_ns = 0;
  std::vector<std::pair<const Function*, profile::CallStats>> calls{};
  std::vector<uint64_t> open_calls{};  // the ids of those with slower_than
  int64_t epoch_offset_ns = 0;         // what turns the time of a sample into one since the epoch
};

class Recording {
 public:
  // It must not wait for a disk or a reader.
  using Sink = std::function<void(Snapshot)>;

  // `generated` names generated code.
  Recording(Selection selection, uint64_t from_ns, Sink sink, TimeMeasure measure, PerfMap& generated,
            const Wakers& wakers);

  [[nodiscard]] const Selection& selection() const { return selection_; }
  void admit(const Function& function);
  // Samples of the time before may still come.
  void end_at(uint64_t until_ns) { span_.until_ns = until_ns; }

  // The values of the part of the sample that lies within the recording's span.
  Values weigh(const Sample& sample);
  // The start of the earliest sample that has been weighed, by the clock of the samples.
  [[nodiscard]] uint64_t first_ns() const { return first_ns_; }
  void add(RowKey key, Amount amount);
  Sums::RowHandle allocate(RowKey key, HeapAmount amount);
  HeapLedger& heap() { return heap_; }
  void note_end(const Call& call) { calls_.note_end(call); }
  void add_lost(uint64_t count);
  void keep_within_budget();
  // When old samples must merge, `slow_calls` is asked for the times that keep their detail, by the clock of the samples.
  void keep_detail_in(std::function<std::vector<profile::Interval>()> slow_calls) {
    slow_calls_ = std::move(slow_calls);
  }

  // Whether anything has been added since this was last asked.
  bool take_has_changed();
  [[nodiscard]] Remarks remarks() const;
  // The values of each row at one moment. Rows that are merged later take theirs with them.
  using Baseline = std::vector<std::pair<Sums::RowHandle, std::vector<int64_t>>>;
  Baseline baseline();
  // With a baseline, the snapshot has the change since then.
  Snapshot snapshot(const Coverage& coverage, const Baseline& baseline = {});
  void deliver(const Coverage& coverage) { sink_(snapshot(coverage)); }

 private:
  uint32_t add_row(RowKey key, Amount amount);
  void add_frames(const Stack& stack, std::vector<uint32_t>& frames);
  std::vector<uint32_t> frames_of(const RowKey& key);
  using Rows = std::vector<std::pair<RowKey, Amount>>;
  Rows divide_by_waker(const RowKey& key, const Amount& amount);
  void settle_claims();
  Rows unsettled_rows();

  Selection selection_;
  Span span_;
  uint64_t first_ns_ = UINT64_MAX;
  std::function<std::vector<profile::Interval>()> slow_calls_;
  Sink sink_;
  TimeMeasure measure_;
  PerfMap& generated_;
  const Wakers& wakers_;
  LabelLimits limits_;
  Sums sums_;
  HeapLedger heap_{sums_};
  // Waits whose holder may yet turn out to be none, or whose waker is yet to be known. They stay out of the sums until that is settled.
  absl::flat_hash_map<RowKey, Amount> claimed_;
  LabelledCalls calls_;
  bool has_changed_ = false;
  uint64_t lost_ = 0;
};

}  // namespace nexus::collector
