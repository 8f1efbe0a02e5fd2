#include "collector/accounting/accountant.h"

#include <algorithm>
#include <utility>

#include "collector/accounting/arithmetic.h"

namespace nexus::collector {
namespace {

constexpr uint64_t kExtendEvery = 200'000'000;

}  // namespace

void Accountant::add(const Record& record) {
  locks_.add(record);
  if (record.is_of_holder()) return;
  if (record.kind != RecordKind::Stillness && record.kind != RecordKind::OpenCalls) extend_sleeps();
  ledger_.note(record);
  switch (record.kind) {
    case RecordKind::Stillness:
      still_until_ns_ = record.time_ns;
      if (still_until_ns_ > extended_until_ns_ + kExtendEvery) extend_sleeps();
      return;
    case RecordKind::Loaded:
      return ledger_.write_off(record.context, Activity::Running, Remainder::Loading, record.readings.cpu_ns);
    case RecordKind::TakenOver:
      return ledger_.write_off(record.context, Activity::Running, Remainder::BeforeTakeover,
                               record.readings.cpu_ns);
    case RecordKind::OpenCalls:
      ++polls_of_calls_[owners_of(record.context.scopes)];
      return;
    case RecordKind::Census:
      return take_census(record);
    case RecordKind::WindowStart:
      for (auto& [tid, accounts] : threads_) accounts.cpu.start_window(record.time_ns, ledger_);
      return;
    case RecordKind::Flush:
      for (auto& [tid, accounts] : threads_) {
        accounts.cpu.close_if_brief(accounts.latest, ledger_);
        accounts.off_cpu.flush(ledger_);
      }
      return ledger_.pay_pools(record.time_ns, Pool::Occasion::Flush);
    case RecordKind::SamplingEnd:
      for (auto& [tid, accounts] : threads_) close(accounts, record.time_ns);
      threads_.clear();
      unknown_threads_ns_.reset();
      polls_of_calls_.clear();
      return ledger_.pay_pools(record.time_ns, Pool::Occasion::End);
    default:
      return add_of_thread(record);
  }
}

void Accountant::extend_sleeps() {
  if (std::exchange(extended_until_ns_, still_until_ns_) == still_until_ns_) return;
  Record still;
  still.time_ns = still_until_ns_;
  ledger_.note(still);
  for (auto& [tid, accounts] : threads_) accounts.off_cpu.sleep_on(still_until_ns_, ledger_);
}

void Accountant::add_in_order(std::vector<Record>& records) {
  // Records are large, so their places are sorted instead.
  std::vector<std::pair<uint64_t, size_t>> order;
  order.reserve(records.size());
  for (const Record& record : records) order.emplace_back(record.time_ns, order.size());
  std::ranges::sort(order);
  for (const auto& [time_ns, index] : order) {
    place_in_time(records[index]);
    add(records[index]);
  }
}

// A sample stands for a period around its moment. If it gets more time, as after a long system call, that lies no
// further back than the thread's sample before.
void Accountant::place_in_time(Record& record) {
  Context& context = record.context;
  context.time_ns = record.time_ns;
  if (context.stack == nullptr || record.kind == RecordKind::Look || record.is_of_holder()) return;
  const uint64_t period_ns = record.intervals.perf_ns != 0 ? record.intervals.perf_ns : ledger_.tick_ns();
  // A recording that opens or ends meanwhile would miss the part that lies ahead, so that is kept small.
  constexpr uint64_t kMostAhead = 2'000'000;
  const uint64_t until_ns = record.time_ns + std::min(period_ns / 2, kMostAhead);
  context.around = {above(until_ns, period_ns), until_ns};
  if (const auto found = threads_.find(context.tid); found != threads_.end()) {
    const uint64_t earlier_ns = std::exchange(found->second.sampled_at_ns, until_ns);
    context.around.from_ns = std::min(context.around.from_ns, earlier_ns);
  }
}

void Accountant::add_of_thread(const Record& record) {
  const uint32_t tid = record.context.tid;
  auto found = threads_.find(tid);
  // A clock that runs backwards is a new thread's, which has got an ended one's id.
  const bool is_own = record.kind != RecordKind::Poll && record.kind != RecordKind::Look &&
                      record.kind != RecordKind::OutsideSample;
  if (is_own && found != threads_.end() &&
      record.time_ns > found->second.stopped_at_ns.value_or(UINT64_MAX) &&
      record.readings.cpu_ns < found->second.cpu.clock_ns()) {
    close(found->second, record.time_ns);
    threads_.erase(std::exchange(found, threads_.end()));
  }
  if (found == threads_.end()) {
    if (!record.has_cpu_clock() && !(record.kind == RecordKind::OutsideSample && unknown_threads_ns_)) return;
    // A thread that a census has not counted was born since.
    const uint64_t start_ns = unknown_threads_ns_ ? 0 : record.readings.cpu_ns;
    found = threads_.emplace(tid, Accounts{CpuAccount(start_ns), {}, {}, {}}).first;
    thread_clocks_ns_ += start_ns;
  }
  Accounts& accounts = found->second;
  accounts.was_heard_of = true;
  accounts.latest.tid = tid;
  // A look need not list the calls that count no waits.
  if (record.kind != RecordKind::Look) accounts.latest.scopes = record.context.scopes;
  if (!record.context.thread.empty()) accounts.latest.thread = record.context.thread;

  if (record.intervals.look_ns != 0) accounts.off_cpu.add(record, ledger_);
  if (record.kind == RecordKind::Look) return;
  thread_clocks_ns_ -= accounts.cpu.clock_ns();
  const std::optional<Record> filtered = accounts.preemption.apply(record, ledger_);
  accounts.cpu.add(filtered ? *filtered : record, ledger_);
  thread_clocks_ns_ += accounts.cpu.clock_ns();
  if (is_own)
    accounts.stopped_at_ns = record.kind == RecordKind::Stop ? std::optional(record.time_ns) : std::nullopt;
  if (record.kind == RecordKind::Stop && !unknown_threads_ns_) {
    close(accounts, record.time_ns);
    threads_.erase(found);
  }
}

void Accountant::close(Accounts& accounts, uint64_t time_ns) {
  accounts.cpu.close(accounts.latest, ledger_);
  accounts.off_cpu.close(time_ns, ledger_);
}

void Accountant::take_census(const Record& census) {
  for (auto entry = threads_.begin(); entry != threads_.end();) {
    const bool is_gone = !std::exchange(entry->second.was_heard_of, false);
    if (is_gone) close(entry->second, entry->second.off_cpu.likely_end_ns(census.time_ns));
    entry = is_gone ? threads_.erase(entry) : std::next(entry);
  }
  if (census.has_cpu_clock()) {
    const auto unknown_ns = static_cast<int64_t>(census.readings.cpu_ns - thread_clocks_ns_);
    const int64_t billed_ns = unknown_threads_ns_.value_or(unknown_ns);
    unknown_threads_ns_ = std::max(billed_ns, unknown_ns);
    // Nobody saw when that time was spent, so it goes to the functions by how often each was open.
    ++polls_of_calls_[owners_of(census.context.scopes)];
    Shares shares(static_cast<uint64_t>(*unknown_threads_ns_) - static_cast<uint64_t>(billed_ns),
                  sum_of(polls_of_calls_));
    for (const auto& [owners, count] : polls_of_calls_)
      ledger_.found_threads().add_time(owners, shares.take(count));
  } else {
    unknown_threads_ns_.reset();
  }
  polls_of_calls_.clear();
  ledger_.pay_pools(census.time_ns, Pool::Occasion::Census);
}

}  // namespace nexus::collector
