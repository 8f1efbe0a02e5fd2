#include "collector/accounting/cpu_meter.h"

#include <algorithm>
#include <span>

#include "collector/accounting/arithmetic.h"

namespace nexus::collector {

namespace {

// The longest that a thread runs without a signal in user code, unless it blocks them.
uint64_t longest_gap_ns(const Record& record, const Ledger& ledger) {
  return std::max(ledger.tick_ns(), record.intervals.perf_ns * 5 / 4);
}

const Scope* outermost_call(const Scopes& scopes) {
  const auto found =
      std::ranges::find(scopes.rbegin(), scopes.rend(), wire::Relation::Inside, &Scope::relation);
  return found != scopes.rend() ? &*found : nullptr;
}

}  // namespace

void CpuMeter::read_clock(uint64_t cpu_ns) {
  owed_ns_ += above(cpu_ns, clock_ns_);
  clock_ns_ = std::max(clock_ns_, cpu_ns);
}

void CpuMeter::note_tick_counts(const wire::Readings& readings) {
  if (readings.user_ns == wire::kUnread) return;
  user_ns_ = readings.user_ns;
  system_ns_ = readings.system_ns;
}

void CpuMeter::follow_call(const Record& record) {
  owed_before_call_ns_ = std::min(owed_before_call_ns_, owed_ns_);
  if (record.kind == RecordKind::Poll || record.kind == RecordKind::Look) return;
  // A call began after the thread's last reading outside it. What polls have read since may lie in the call.
  uint64_t earliest_start_ns = own_reading_ns_;
  if (record.has_cpu_clock()) own_reading_ns_ = record.readings.cpu_ns;
  if (record.kind == RecordKind::CallStart) earliest_start_ns = own_reading_ns_;
  const Scope* call = outermost_call(record.context.scopes);
  const uint64_t period_ns = record.intervals.perf_ns != 0 ? record.intervals.perf_ns : UINT64_MAX;
  const bool is_faster = period_ns < std::exchange(last_period_ns_, period_ns);
  const bool is_same = call != nullptr && call_ && call_->is_same_call(*call);
  // The rate rises in a call that is about to become slow.
  is_call_old_ = call != nullptr && (call->is_slow || is_faster || (is_same && is_call_old_));
  if (is_same) return;
  call_ = call != nullptr ? std::optional(*call) : std::nullopt;
  owed_before_call_ns_ = above(owed_ns_ + earliest_start_ns, clock_ns_ + periods_unpaid());
}

void CpuMeter::add(const Record& record, Ledger& ledger) {
  follow_call(record);
  if (record.silence != Remainder::None) silence_ = record.silence;
  // A thread gets its event back when ticks fail to meet it, so that silence has its cause.
  if (record.kind == RecordKind::PerfSample && longest_period_ns_ == 0 && spares_[0] != nullptr &&
      record.has_cpu_clock())
    signalled_at_ns_ = record.readings.cpu_ns;
  if (!record.is_from_outside()) longest_period_ns_ = std::max(longest_period_ns_, record.intervals.perf_ns);
  if (record.kind == RecordKind::PerfSample || record.kind == RecordKind::OutsideSample) {
    unpaid_.emplace_back(record.context, record.intervals.perf_ns);
    latest_ = record.context;
  }
  if (!record.has_cpu_clock()) {
    signalled_at_ns_ += record.intervals.perf_ns;
    return pass_skipped_ticks(record, ledger);
  }
  const bool stands_still = record.readings.cpu_ns == clock_ns_;
  read_clock(record.readings.cpu_ns);
  if (window_start_ns_ && record.time_ns >= *window_start_ns_) {
    const uint64_t earlier_ns = above(owed_ns_, record.time_ns - *window_start_ns_);
    window_start_ns_.reset();
    ledger.write_off(record.context, Activity::Running, Remainder::Unwanted, take_from(owed_ns_, earlier_ns));
  }
  if (record.is_sampled_from_outside) return add_poll_of_outside_samples(record, ledger);
  if (record.kind == RecordKind::Poll) {
    // A thread that has gone to sleep may send no record for long, and the poll is not behind its clock.
    if (stands_still) pay_perf_samples(ledger);
    // A loss is named by the record that ends it. A silence may never end, and must show meanwhile.
    if (record.silence == Remainder::None || record.silence == Remainder::Lost) return;
    pay_perf_samples(ledger);
    return write_off_all_but(0, record.context, ledger);
  }
  pay_perf_samples(ledger);
  if (record.kind == RecordKind::PerfSample) add_perf_sample(record, ledger);
  if (record.kind == RecordKind::Tick || record.kind == RecordKind::FirstSample) add_tick(record, ledger);
}

// After a silence, the next tick needs the counts of the skipped ones to tell its cause.
void CpuMeter::pass_skipped_ticks(const Record& sample, const Ledger& ledger) {
  if (longest_silence_ns_ <= longest_gap_ns(sample, ledger)) note_tick_counts(sample.readings);
}

uint64_t CpuMeter::periods_unpaid() const { return sum_of(unpaid_); }

// What the next perf samples have earned already. A slower event that is paused is halfway through its period, on average.
uint64_t CpuMeter::earned_by_events(uint64_t period_ns) const {
  return period_ns + (above(longest_period_ns_, period_ns) / 2);
}

// Where ticks are frequent, a period may be longer than several of them.
uint64_t CpuMeter::patience_ns(const Ledger& ledger) const {
  return std::max(ledger.patience_ns(), 3 * longest_period_ns_);
}

// The event's clock runs on while a hypervisor has the CPU, so the thread's may show less.
void CpuMeter::pay_perf_samples(Ledger& ledger) {
  pay(unpaid_.size(), std::min(owed_ns_, periods_unpaid()), ledger);
}

// Divides `ns` among the first `count` unpaid samples.
void CpuMeter::pay(size_t count, uint64_t ns, Ledger& ledger) {
  if (count == 0) return;
  const std::span paid(unpaid_.data(), count);
  Shares shares(take_from(owed_ns_, ns), sum_of(paid));
  for (const auto& [context, period_ns] : paid)
    ledger.bill(context, Activity::Running, shares.take(period_ns), 1);
  offer_as_spare(paid[ledger.random_below(count)].first, ledger);
  unpaid_.erase(unpaid_.begin(), unpaid_.begin() + static_cast<ptrdiff_t>(count));
}

void CpuMeter::add_poll_of_outside_samples(const Record& poll, Ledger& ledger) {
  // A poll can be a tick behind, so the latest samples may wait for the next.
  const uint64_t all_ns = periods_unpaid();
  uint64_t periods_ns = all_ns;
  size_t count = unpaid_.size();
  while (periods_ns > owed_ns_ && all_ns - periods_ns < ledger.tick_ns())
    periods_ns -= unpaid_[--count].second;
  const bool see_all = poll.silence == Remainder::None;
  pay(count, see_all && count == unpaid_.size() ? owed_ns_ : std::min(owed_ns_, periods_ns), ledger);
  // The next samples have already earned a part of their periods, on each CPU that the thread has used.
  silence_ = poll.silence;
  if (!see_all) write_off_all_but(2 * poll.intervals.perf_ns, poll.context, ledger);
  silence_ = Remainder::None;
  signalled_at_ns_ = clock_ns_;
  longest_silence_ns_ = 0;
}

void CpuMeter::add_perf_sample(const Record& sample, Ledger& ledger) {
  const uint64_t cpu_ns = sample.readings.cpu_ns;
  const uint64_t silence_ns = above(cpu_ns, std::exchange(signalled_at_ns_, cpu_ns));
  longest_silence_ns_ = std::max(longest_silence_ns_, silence_ns);
  pass_skipped_ticks(sample, ledger);
  const bool has_ticks = sample.intervals.tick_ns != 0;
  if (!has_ticks && silence_ == Remainder::None && silence_ns > patience_ns(ledger))
    silence_ = Remainder::NoSignal;

  if (silence_ != Remainder::None) {
    write_off_all_but(0, sample.context, ledger);
    silence_ = Remainder::None;
  } else if (!has_ticks) {
    bill_all_but(0, sample.context, 0, ledger);
  } else if (longest_silence_ns_ <= patience_ns(ledger)) {
    // On a busy machine a thread can run between ticks for good. Its kernel time then goes to the user code that
    // follows it, instead of piling up for one stack. After a long silence, only a tick can tell what happened.
    bill_all_but(patience_ns(ledger), sample.context, 0, ledger);
  }
}

void CpuMeter::add_tick(const Record& tick, Ledger& ledger) {
  const wire::Readings& now = tick.readings;
  const uint64_t last_silence_ns = above(now.cpu_ns, std::exchange(signalled_at_ns_, now.cpu_ns));
  const uint64_t silence_ns = std::max(std::exchange(longest_silence_ns_, 0), last_silence_ns);
  const uint64_t user_ns = above(now.user_ns, user_ns_);
  const uint64_t system_ns = above(now.system_ns, system_ns_);
  // Where the counts cover several ticks of both kinds, only a missing perf sample shows that the last was the kernel's.
  const bool is_mixed = user_ns != 0 && system_ns != 0 && user_ns + system_ns >= 2 * ledger.tick_ns();
  const bool in_kernel = is_mixed ? last_silence_ns > tick.intervals.perf_ns * 5 / 4 : system_ns != 0;
  // A long system call is silent too. User time without signals means that they were blocked.
  const uint64_t blocked_ns = std::min(user_ns, above(silence_ns, system_ns));
  note_tick_counts(now);
  if (silence_ == Remainder::None && blocked_ns > patience_ns(ledger)) silence_ = Remainder::SignalBlocked;
  const bool ends_silence = silence_ != Remainder::None;
  const uint64_t own_ns = tick.intervals.perf_ns != 0 ? tick.intervals.perf_ns : ledger.tick_ns();
  if (ends_silence) write_off_all_but(own_ns, tick.context, ledger);
  silence_ = Remainder::None;

  // A tick that has no stack comes right after a perf sample.
  const bool lacks_stack = tick.context.stack == nullptr && !tick.context.scopes.empty();
  const Context& context = lacks_stack && latest_ ? *latest_ : tick.context;
  if (tick.intervals.perf_ns == 0 || tick.kind == RecordKind::FirstSample) {
    // Random gaps differ widely, so each is spread over the next few samples.
    bill_all_but(tick.is_between_ticks ? owed_ns_ / 4 * 3 : 0, context, 1, ledger);
    offer_as_spare(context, ledger);
    longest_period_ns_ = tick.intervals.perf_ns;
  } else if (in_kernel || ends_silence ||
             blocked_ns > longest_gap_ns(tick, ledger) + (is_mixed ? tick.intervals.perf_ns : 0)) {
    // A hypervisor's time is owed too, and no tick meets it. One tick must not get all of that.
    const uint64_t most_ns = std::max(system_ns, silence_ns) + (2 * ledger.tick_ns());
    bill_all_but(std::max(earned_by_events(tick.intervals.perf_ns), above(owed_ns_, most_ns)), context, 1,
                 ledger);
    offer_as_spare(context, ledger);
  } else {
    bill_all_but(patience_ns(ledger), context, 0, ledger);
  }
}

void CpuMeter::bill_all_but(uint64_t kept_ns, const Context& context, uint64_t observations, Ledger& ledger) {
  // Among many calls, time that is billed late evens out. A slow call is looked at alone, so it gets none from before it.
  if (const Scope* call = outermost_call(context.scopes);
      call != nullptr && is_call_old_ && call_ && call_->is_same_call(*call))
    kept_ns = std::max(kept_ns, owed_before_call_ns_);
  ledger.bill(context, Activity::Running, take_from(owed_ns_, above(owed_ns_, kept_ns)), observations);
  owed_to_spare_ns_ = std::min(owed_to_spare_ns_, owed_ns_);
}

void CpuMeter::write_off_all_but(uint64_t kept_ns, const Context& context, Ledger& ledger) {
  ledger.write_off(context, Activity::Running, silence_, take_from(owed_ns_, above(owed_ns_, kept_ns)));
  owed_to_spare_ns_ = std::min(owed_to_spare_ns_, owed_ns_);
}

// With ticks alone nothing builds up, so the first sample stays. It got less than a tick, as the last one leaves some.
void CpuMeter::offer_as_spare(const Context& context, Ledger& ledger) {
  // What builds up beyond the patience is billed at once.
  const uint64_t owed_ns = std::min(owed_ns_, patience_ns(ledger));
  std::shared_ptr<const Context> copy;
  for (std::shared_ptr<const Context>& spare : spares_) {
    if (spare == nullptr ||
        (owed_ns > owed_to_spare_ns_ && ledger.random_below(owed_ns) >= owed_to_spare_ns_))
      spare = copy != nullptr ? copy : copy = std::make_shared<const Context>(context);
  }
  owed_to_spare_ns_ = std::max(owed_to_spare_ns_, owed_ns);
}

void CpuMeter::close(const Context& context, Ledger& ledger) {
  const uint64_t silence_ns = std::max(longest_silence_ns_, above(clock_ns_, signalled_at_ns_));
  if (silence_ == Remainder::None && silence_ns > patience_ns(ledger)) silence_ = Remainder::NoSignal;
  pay_perf_samples(ledger);
  if (silence_ != Remainder::None) {
    write_off_all_but(0, context, ledger);
  } else if (spares_[0] != nullptr) {
    call_.reset();
    // Samples that were drawn several times get their parts at once.
    std::ranges::sort(spares_, {}, &Context::time_ns);
    const uint64_t part_ns = owed_ns_ / spares_.size();
    for (size_t left = spares_.size(); left-- > 0;) {
      if (left == 0 || spares_[left] != spares_[left - 1])
        bill_all_but(left * part_ns, *spares_[left], 0, ledger);
    }
  }
}

uint64_t CpuMeter::restart(uint64_t cpu_ns) {
  read_clock(cpu_ns);
  CpuMeter fresh(clock_ns_);
  fresh.user_ns_ = user_ns_;
  fresh.system_ns_ = system_ns_;
  fresh.window_start_ns_ = window_start_ns_;
  return std::exchange(*this, std::move(fresh)).owed_ns_;
}

}  // namespace nexus::collector
