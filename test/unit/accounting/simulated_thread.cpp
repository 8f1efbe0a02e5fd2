#include "simulated_thread.h"

#include <algorithm>
#include <utility>

#include "collector/accounting/accountant.h"

namespace nexus::collector {
namespace {

constexpr uint32_t kOwnFunction = 2;
constexpr uint32_t kFunctionElsewhere = 3;
constexpr uint64_t kLook = kMs;

uint64_t next_multiple(uint64_t time_ns, uint64_t step_ns) { return ((time_ns / step_ns) + 1) * step_ns; }

template <class Map, class Key>
double value_at(const Map& map, const Key& key) {
  const auto found = map.find(key);
  return found != map.end() ? static_cast<double>(found->second) : 0;
}

Record of_process(RecordKind kind, uint64_t time_ns, const Machine& machine) {
  Record record;
  record.kind = kind;
  record.time_ns = time_ns;
  if (machine.counts_all_threads)
    record.context.scopes.push_back({kFunctionElsewhere, wire::Relation::Other});
  return record;
}

void add_sample(const Sample& sample, Totals& totals) {
  if (sample.activity == Activity::Running) {
    totals.cpu_ns += sample.values[kTime];
  } else {
    totals.off_cpu_by_thread[sample.context.tid] += sample.values[kTime];
  }
  if (sample.remainder != Remainder::None) totals.remainders[sample.remainder] += sample.values[kTime];
  const bool is_hidden = sample.remainder == Remainder::Unwanted || sample.remainder == Remainder::TooLittle;
  if (is_hidden || sample.context.scopes.empty()) return;
  const Stack* stack = sample.context.stack.get();
  totals.in_calls[{stack != nullptr ? stack->frames[0].address : 0, sample.activity}] += sample.values[kTime];
}

}  // namespace

double Totals::at(Place place, Activity activity) const {
  return value_at(in_calls, std::pair(place, activity));
}
double Totals::named(Remainder remainder) const { return value_at(remainders, remainder); }

double Totals::in_all_calls(Activity activity) const {
  uint64_t sum = 0;
  for (const auto& [key, ns] : in_calls) sum += key.second == activity ? ns : 0;
  return static_cast<double>(sum);
}

void Totals::add(const Totals& more) {
  for (const auto& [key, ns] : more.in_calls) in_calls[key] += ns;
  for (const auto& [key, ns] : more.remainders) remainders[key] += ns;
  cpu_ns += more.cpu_ns;
}

std::vector<Record> History::records(uint64_t disorder_ns) {
  uint64_t last_ns = kFirstCensus;
  for (const Record& record : records_) last_ns = std::max(last_ns, record.time_ns);
  if (!process_gains_ns_.empty()) last_ns = std::max(last_ns, process_gains_ns_.rbegin()->first);
  std::multimap<uint64_t, Record> in_order;
  for (const Record& record : records_) {
    // One that opens or closes an account would move the clock that the truth is counted by.
    const bool is_late = record.kind != RecordKind::Start && record.kind != RecordKind::Stop;
    const bool may_be_late = is_late && record.kind != RecordKind::Poll && !record.ends_first_call;
    in_order.emplace(record.time_ns + (may_be_late ? between(0, disorder_ns) : 0), record);
  }
  uint64_t process_ns = 0;
  uint64_t time_ns = kFirstCensus;
  for (; time_ns <= last_ns + kCensus; time_ns += kCensus) {
    Record census = of_process(RecordKind::Census, time_ns, machine);
    process_ns += process_gains_ns_[time_ns];
    if (machine.counts_all_threads) census.readings.cpu_ns = process_ns;
    in_order.emplace(time_ns, census);
  }
  in_order.emplace(time_ns, of_process(RecordKind::SamplingEnd, time_ns, machine));
  std::vector<Record> all;
  all.reserve(in_order.size());
  for (auto& [at_ns, record] : in_order) all.push_back(std::move(record));
  return all;
}

Totals History::account(uint64_t disorder_ns) {
  Accountant accountant(seed_);
  for (const Record& record : records(disorder_ns)) accountant.add(record);
  Totals billed;
  for (const Sample& sample : accountant.take_samples()) add_sample(sample, billed);
  return billed;
}

SimulatedThread::SimulatedThread(History& history, uint64_t birth_ns)
    : history_(history),
      machine_(history.machine),
      tid_(++history.last_tid_),
      birth_ns_(kFirstCensus + birth_ns + 1),
      time_ns_(birth_ns_),
      next_look_ns_(time_ns_ + history.between(1, kLook)),
      is_counted_(machine_.counts_all_threads) {}

Record SimulatedThread::make(RecordKind kind, bool has_stack) const {
  Record record = of_process(kind, time_ns_, machine_);
  Context& context = record.context;
  context.tid = tid_;
  context.scopes.insert(context.scopes.begin(), calls_.rbegin(), calls_.rend());
  if (has_stack && !context.scopes.empty())
    context.stack = std::make_shared<const Stack>(Stack{{{nullptr, place_}}, Stack::Root::None});
  record.readings.cpu_ns = cpu_ns_;
  return record;
}

void SimulatedThread::send_own(Record record, bool reads_clock) {
  record.intervals = {period_ns_, machine_.has_timers ? kTick : 0, machine_.is_wall ? kLook : 0};
  if (!reads_clock) {
    record.readings.cpu_ns = wire::kUnread;
  } else if (machine_.is_wall && time_ns_ - cpu_ns_ >= counted_off_ns_ + wire::kShortestWait) {
    counted_off_ns_ = time_ns_ - cpu_ns_;
    record.readings.sleeps = counters_.sleeps;
    record.readings.preemptions = counters_.preemptions;
  }
  if (record.kind == RecordKind::Tick || record.kind == RecordKind::FirstSample ||
      record.kind == RecordKind::Start) {
    record.readings.user_ns = counters_.user_ns;
    record.readings.system_ns = counters_.system_ns;
  }
  const bool is_sample = record.kind == RecordKind::Tick || record.kind == RecordKind::PerfSample;
  if (is_losing_) record.silence = Remainder::Lost;
  // Losses come in runs, while a ring is full.
  is_losing_ = is_sample && history_.happens(is_losing_ ? 0.9 : machine_.lost_records / 10);
  if (!is_losing_) history_.records_.push_back(std::move(record));
}

// The collector opens a perf event a moment after it hears of the thread.
void SimulatedThread::arm() {
  is_armed_ = is_known_ = true;
  armed_at_cpu_ns_ = signalled_at_cpu_ns_ = cpu_ns_;
  pace_.start(cpu_ns_);
  if (machine_.has_perf) next_perf_cpu_ns_ = cpu_ns_ + history_.between(50 * kUs, 150 * kUs);
}

void SimulatedThread::enter() {
  if (!is_armed_) {
    is_counted_ = is_in_first_call_ = true;
    history_.truth.off_cpu_by_thread[tid_] = 0;
    send_own(make(RecordKind::Start, true), true);
    arm();
  } else if (std::exchange(reports_start_, false)) {
    send_own(make(RecordKind::CallStart, true), true);
  }
  calls_.push_back({kOwnFunction + static_cast<uint32_t>(2 * calls_.size()), wire::Relation::Inside, false,
                    machine_.is_wall, time_ns_, time_ns_});
}

void SimulatedThread::leave() {
  const bool is_first = calls_.size() == 1 && std::exchange(is_in_first_call_, false);
  const bool is_long = machine_.is_wall && time_ns_ - calls_.back().start_ns >= wire::kLongWait;
  if (is_first || (is_long && time_ns_ - cpu_ns_ >= counted_off_ns_ + wire::kShortestWait)) {
    Record end = make(RecordKind::CallEnd, true);
    end.ends_first_call = is_first;
    send_own(end, true);
  }
  if (is_long) reports_start_ = std::exchange(counted_sleeps_, counters_.sleeps) != counters_.sleeps;
  calls_.pop_back();
}

void SimulatedThread::system_call(Place place, uint64_t ns) {
  pass(place, ns, Activity::Running, true);
  deliver_signals();
}

void SimulatedThread::lose_cpu(Place place, uint64_t ns) {
  has_lost_cpu_ = true;
  system_call(place, ns);
  has_lost_cpu_ = false;
}

void SimulatedThread::sleep(Place place, uint64_t ns) {
  ++counters_.sleeps;
  pass(place, ns, Activity::Asleep, true);
}

void SimulatedThread::wait_for_cpu(Place place, uint64_t ns) {
  ++counters_.preemptions;
  pass(place, ns, Activity::WaitingForCpu, true);
}

void SimulatedThread::use_event(uint64_t period_ns) {
  if (period_ns_ != 0) rests_of_periods_ns_[period_ns_] = next_perf_cpu_ns_ - cpu_ns_;
  period_ns_ = period_ns * 98 / 100;
  const uint64_t rest_ns = rests_of_periods_ns_.try_emplace(period_ns_, period_ns_).first->second;
  next_perf_cpu_ns_ = cpu_ns_ + rest_ns;
}

void SimulatedThread::block_signals(bool blocks) {
  blocks_signals_ = blocks;
  deliver_signals();
}

void SimulatedThread::hold_up_watcher(uint64_t ns) {
  next_look_ns_ += ns;
  held_up_ns_ += ns;
}

void SimulatedThread::end() {
  if (is_known_) send_own(make(RecordKind::Stop, false), true);
}

void SimulatedThread::pass(Place place, uint64_t ns, Activity activity, bool in_kernel) {
  place_ = place;
  const bool runs = activity == Activity::Running;
  Totals& truth = history_.truth;
  if (runs && is_counted_) truth.cpu_ns += ns;
  if (!runs && is_armed_) truth.off_cpu_by_thread[tid_] += ns;
  if (!calls_.empty() || (runs && machine_.counts_all_threads)) truth.in_calls[{place, activity}] += ns;

  for (const uint64_t end_ns = time_ns_ + ns; time_ns_ < end_ns;) {
    uint64_t step_ns = std::min(end_ns, next_multiple(time_ns_, kCensus)) - time_ns_;
    if (machine_.is_wall) step_ns = std::min(step_ns, next_look_ns_ - time_ns_);
    if (runs) {
      step_ns = std::min({step_ns, next_multiple(time_ns_, kTick) - time_ns_, next_perf_cpu_ns_ - cpu_ns_,
                          found_at_cpu_ns_ - cpu_ns_});
      cpu_ns_ += step_ns;
      history_.process_gains_ns_[next_multiple(time_ns_, kCensus)] += step_ns;
    }
    time_ns_ += step_ns;
    meet_events(activity, in_kernel);
  }
}

void SimulatedThread::meet_events(Activity activity, bool in_kernel) {
  if (activity != Activity::Running || time_ns_ % kTick == 0) cpu_in_proc_ns_ = cpu_ns_;
  if (activity == Activity::Running && time_ns_ % kTick == 0 && !has_lost_cpu_ &&
      !history_.happens(machine_.missed_ticks)) {
    (in_kernel ? counters_.system_ns : counters_.user_ns) += kTick;
    tick_is_pending_ |= is_armed_ && machine_.has_timers && cpu_ns_ >= next_tick_cpu_ns_;
  }
  if (cpu_ns_ == next_perf_cpu_ns_) {
    perf_is_pending_ |= period_ns_ != 0 && !in_kernel;
    if (period_ns_ == 0) period_ns_ = machine_.period_ns * history_.between(971, 989) / 1000;
    next_perf_cpu_ns_ += period_ns_;
  }
  if (cpu_ns_ == found_at_cpu_ns_) {
    found_at_cpu_ns_ = UINT64_MAX;
    is_known_ = true;
    send_own(make(RecordKind::FirstSample, true), true);
  }
  if (!in_kernel) deliver_signals();
  if (machine_.is_wall && time_ns_ == next_look_ns_) look(activity);
  if (time_ns_ % kCensus == 0 && (is_armed_ || machine_.counts_all_threads)) poll();
}

void SimulatedThread::deliver_signals() {
  if (blocks_signals_) return;
  if (perf_is_pending_ || tick_is_pending_) signalled_at_cpu_ns_ = cpu_ns_;
  if (std::exchange(perf_is_pending_, false)) {
    had_perf_sample_ = true;
    const uint64_t gap_ns = time_ns_ - std::exchange(perf_sampled_at_ns_, time_ns_);
    const bool reads_clock = gap_ns > period_ns_ + wire::kShortestWait || !machine_.has_timers;
    Record sample = make(RecordKind::PerfSample, true);
    if (pace_.add_perf_sample(reads_clock ? cpu_ns_ : wire::kUnread, period_ns_)) {
      next_tick_cpu_ns_ = 0;
      sample.readings.user_ns = counters_.user_ns;
      sample.readings.system_ns = ticked_system_ns_ = counters_.system_ns;
    }
    send_own(sample, reads_clock);
  }
  if (std::exchange(tick_is_pending_, false)) {
    ++history_.ticks;
    pace_.add_tick(cpu_ns_, {period_ns_, kTick});
    next_tick_cpu_ns_ = pace_.is_skipping() ? cpu_ns_ + (wire::kTicksUntilTimeout * kTick) - (kTick / 2) : 0;
    const bool is_young = cpu_ns_ - armed_at_cpu_ns_ <= 2 * kTick;
    const bool in_kernel = std::exchange(ticked_system_ns_, counters_.system_ns) != counters_.system_ns;
    const bool has_waited = machine_.is_wall && time_ns_ - cpu_ns_ >= counted_off_ns_ + wire::kShortestWait;
    send_own(make(RecordKind::Tick,
                  !std::exchange(had_perf_sample_, false) || is_young || in_kernel || has_waited),
             true);
  }
}

void SimulatedThread::look(Activity activity) {
  next_look_ns_ += history_.between(kLook * 3 / 4, kLook * 5 / 4);
  const uint64_t round_ns = kLook + std::exchange(held_up_ns_, 0);
  if (calls_.empty() && !was_seen_off_cpu_) return;
  const uint64_t ran_ns = cpu_ns_ - std::exchange(looked_at_cpu_ns_, cpu_ns_);
  const uint64_t switches = counters_.sleeps + counters_.preemptions;
  const bool has_run_on = std::exchange(looked_at_switches_, switches) == switches && !was_seen_off_cpu_;
  if (activity == Activity::Running && has_run_on) return;
  const bool is_asleep = activity == Activity::Asleep;
  Record record = make(RecordKind::Look, is_asleep && (ran_ns != 0 || !was_seen_off_cpu_));
  record.intervals.look_ns = round_ns;
  record.readings.sleeps = counters_.sleeps;
  if (activity == Activity::Running) {
    record.readings.cpu_ns = cpu_in_proc_ns_;
  } else {
    record.state = is_asleep ? wire::ThreadState::Asleep : wire::ThreadState::Runnable;
  }
  was_seen_off_cpu_ = !calls_.empty() && record.state != wire::ThreadState::Running;
  history_.records_.push_back(std::move(record));
}

void SimulatedThread::poll() {
  Record record = make(RecordKind::Poll, false);
  if (blocks_signals_ && cpu_ns_ > signalled_at_cpu_ns_ + (8 * kTick))
    record.silence = Remainder::SignalBlocked;
  history_.records_.push_back(std::move(record));
}

}  // namespace nexus::collector
