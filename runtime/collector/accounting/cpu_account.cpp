#include "collector/accounting/cpu_account.h"

#include <algorithm>
#include <utility>

#include "collector/accounting/arithmetic.h"

namespace nexus::collector {
namespace {

bool is_sample(const Record& record) {
  return record.kind == RecordKind::PerfSample || record.kind == RecordKind::Tick ||
         record.kind == RecordKind::FirstSample;
}

Owners own_calls(const Scopes& scopes) {
  Owners owners = owners_of(scopes);
  std::erase_if(owners, [](const auto& owner) { return owner.second == wire::Relation::Other; });
  return owners;
}

// Where perf samples show user code, a tick that meets it is one more of those.
uint64_t weight_of(const Record& sample, uint64_t system_ns, uint64_t tick_ns) {
  const bool shows_user_code = sample.kind == RecordKind::PerfSample ||
                               (sample.kind == RecordKind::Tick && sample.readings.system_ns <= system_ns);
  return shows_user_code && sample.intervals.perf_ns != 0 ? std::min(sample.intervals.perf_ns, tick_ns)
                                                          : tick_ns;
}

}  // namespace

void CpuAccount::add(const Record& record, Ledger& ledger) {
  if (record.has_cpu_clock()) {
    clock_ns_ = std::max(clock_ns_, record.readings.cpu_ns);
    since_reading_ns_ = 0;
  }
  if (record.kind == RecordKind::OutsideSample) since_reading_ns_ += record.intervals.perf_ns;
  if (record.kind == RecordKind::Start) return start(record, ledger);
  if (record.kind == RecordKind::Inherited) {
    const uint64_t ns = std::exchange(start_ns_, 0);
    if (record.context.stack != nullptr) return ledger.bill(record.context, Activity::Running, ns, 1);
    return ledger.write_off(record.context, Activity::Running,
                            ns < ledger.tick_ns() ? Remainder::TooLittle : Remainder::BeforeTakeover, ns);
  }

  if (is_young_ &&
      (record.is_from_outside() || clock_ns_ - young_since_ns_ > wire::kBriefTicks * ledger.tick_ns()))
    grow_up(ledger);
  if (!is_young_) {
    meter_.add(record, ledger);
  } else if (is_sample(record)) {
    young_records_.push_back(record);
  }

  if (record.ends_first_call) {
    close(record.context, own_calls(record.context.scopes), ledger);
  } else if (record.kind == RecordKind::Stop) {
    close(record.context, ledger);
  } else if (record.kind == RecordKind::Poll && !was_heard_of_) {
    close_if_brief(record.context, ledger);
  }
  was_heard_of_ = record.kind != RecordKind::Poll;
}

// What comes before a Start lies outside the thread's own calls, and is mostly Nexus's own work.
void CpuAccount::start(const Record& record, Ledger& ledger) {
  if (!is_young_ || !young_records_.empty()) {
    meter_.read_clock(clock_ns_);
    close(record.context, ledger);
  }
  const uint64_t ns = meter_.restart(clock_ns_);
  if (record.context.scopes.empty()) {
    ledger.write_off(record.context, Activity::Running, Remainder::Unwanted, ns);
  } else {
    ledger.found_threads().add_time(owners_of(record.context.scopes), ns);
  }
  meter_.note_tick_counts(record.readings);
  young_since_ns_ = clock_ns_;
  started_blocked_ = record.blocks_signal;
  is_young_ = is_armed_ = was_heard_of_ = true;
}

void CpuAccount::start_window(uint64_t time_ns, Ledger& ledger) {
  grow_up(ledger);
  meter_.start_window(time_ns);
}

void CpuAccount::grow_up(Ledger& ledger) {
  is_young_ = false;
  for (const Record& record : std::exchange(young_records_, {})) meter_.add(record, ledger);
}

// The longer a thread lives, the surer it is to be found. So its samples get its own time, and stand for threads that
// were missed only as far as it fell short of a tick.
void CpuAccount::close_as_found(uint64_t ns, Ledger& ledger) {
  constexpr uint64_t kLeastClaim = 32;  // one part in this many of its own time
  const size_t count = young_records_.size();
  const uint64_t claim_ns = std::max(above(ledger.tick_ns(), ns), ns / kLeastClaim) / count;
  Shares own(ns, count);
  for (Record& sample : std::exchange(young_records_, {})) {
    meter_.note_tick_counts(sample.readings);
    ledger.bill(sample.context, Activity::Running, own.take(1), 1);
    ledger.found_threads().add_claim(std::move(sample.context), claim_ns, false);
  }
}

void CpuAccount::close_if_brief(const Context& context, Ledger& ledger) {
  if (is_young_) close(context, ledger);
}

void CpuAccount::close(const Context& context, const Owners& inside, Ledger& ledger) {
  // Nobody can read the clock of a thread that has ended, so the clock of its perf event tells its last time.
  clock_ns_ += std::exchange(since_reading_ns_, 0);
  meter_.read_clock(clock_ns_);
  if (!is_young_) meter_.close(context, ledger);
  const uint64_t ns = meter_.restart(clock_ns_);
  if (ns == 0 && young_records_.empty()) return;

  // Other threads' samples say nothing about one that could not be sampled.
  if (started_blocked_ && young_records_.empty())
    return ledger.write_off(context, Activity::Running, Remainder::SignalBlocked, ns);
  if (!is_armed_ && !young_records_.empty()) return close_as_found(ns, ledger);

  Pool& pool = is_armed_ ? ledger.armed_threads(inside) : ledger.found_threads();
  pool.add_time(owners_of(context.scopes), ns);
  for (Record& sample : std::exchange(young_records_, {})) {
    // A perf event begins a moment after the thread does, and so meets the same places in each of its kind.
    const bool is_unbiased = sample.kind == RecordKind::Tick;
    const uint64_t weight_ns = weight_of(sample, meter_.system_ns(), ledger.tick_ns());
    meter_.note_tick_counts(sample.readings);
    pool.add_claim(std::move(sample.context), weight_ns, is_unbiased);
  }
}

}  // namespace nexus::collector
