#include "collector/accounting/off_cpu_account.h"

#include <algorithm>
#include <utility>

#include "collector/accounting/arithmetic.h"

namespace nexus::collector {
namespace {

using wire::ThreadState;

constexpr uint64_t kOld = UINT64_MAX;
// A look meets a sleep sooner than this many rounds' worth of them have gone by, unless the watcher is not looking.
constexpr uint64_t kMostUnseenRounds = 16;
constexpr size_t kMostHeld = 16;
// A file that is written unasked may lack this much of each sleep, the more the longer that has lasted.
constexpr uint64_t kLeastDue = 200'000'000;
constexpr uint64_t kMostDue = 1'000'000'000;

int64_t clock_of(const Record& record) {
  return static_cast<int64_t>(record.time_ns - record.readings.cpu_ns);
}

bool has_call(const Scopes& scopes, const Scope& scope) {
  return std::ranges::any_of(scopes, [&](const Scope& each) { return each.is_same_call(scope); });
}

bool has_all_calls(const Scopes& scopes, const Scopes& wanted) {
  return std::ranges::all_of(wanted, [&](const Scope& each) { return has_call(scopes, each); });
}

// With threads=all, a thread has a scope between the function's calls too.
bool is_in_same_function(const Context& one, const Context& other) {
  return !one.scopes.empty() && !other.scopes.empty() && one.scopes[0].function == other.scopes[0].function &&
         one.scopes[0].relation == other.scopes[0].relation;
}

// Whether a sleep that was seen can stand for others that were not.
bool is_like_others(const Context& sleep) { return sleep.stack != nullptr && !sleep.stack->is_stopped; }

Context with_stack_of(const Context& other, Context context) {
  context.stack = other.stack;
  context.wait = other.wait;
  return context;
}

}  // namespace

uint64_t OffCpuAccount::Step::least_in_new_scope() const {
  const uint64_t age_ns = ages_ns.empty() ? kOld : std::ranges::min(ages_ns);
  return age_ns == kOld ? 0 : std::min(off_ns, above(age_ns, ran_ns));
}

uint64_t OffCpuAccount::Step::known_part(uint64_t ns, uint64_t gap_ns) const {
  const bool is_in_doubt = sleeps > 1 && ns > gap_ns + (kMostUnseenRounds * usual_look_ns);
  return is_in_doubt ? gap_ns + usual_look_ns : ns;
}

uint64_t OffCpuAccount::age_of(const Scope& scope, const Record& record) const {
  if (has_call(scopes_, scope)) return kOld;
  // A call that an earlier record or round should have shown was hidden by a pause or a delay.
  const uint64_t age_ns = above(record.time_ns, scope.start_ns);
  const bool is_known =
      scope.start_ns >= time_ns_ && (record.kind != RecordKind::Look || age_ns <= 4 * look_ns_);
  return is_known ? age_ns : std::min(record.time_ns - time_ns_, look_ns_) / 2;
}

// Returns the time off the CPU that the record shows beyond the earlier ones.
uint64_t OffCpuAccount::advance_clock(const Record& record) {
  const int64_t clock_ns = record.has_cpu_clock() ? std::max(clock_of(record), clock_ns_) : clock_ns_;
  return static_cast<uint64_t>(clock_ns) - static_cast<uint64_t>(std::exchange(clock_ns_, clock_ns));
}

// Returns how many sleeps the thread has begun since they were last counted.
uint64_t OffCpuAccount::count_sleeps(const Record& record) {
  const uint64_t sleeps = record.readings.sleeps;
  return sleeps != wire::kUnread ? above(sleeps, std::exchange(sleeps_, sleeps)) : 0;
}

OffCpuAccount::Step OffCpuAccount::advance(const Record& record) {
  const uint64_t earlier_look_ns = std::exchange(look_ns_, record.intervals.look_ns);
  if (time_ns_ == 0) {
    // A thread that a look finds off the CPU has been so for half a round, on average.
    const uint64_t earlier_ns =
        record.state != ThreadState::Running ? std::min(look_ns_, record.time_ns) / 2 : 0;
    time_ns_ = record.time_ns - earlier_ns;
    cpu_ns_ = record.readings.cpu_ns;
    clock_ns_ = first_clock_ns_ = clock_of(record) - static_cast<int64_t>(earlier_ns);
  }
  const uint64_t elapsed_ns = record.time_ns - time_ns_;
  const uint64_t off_ns = advance_clock(record);
  const bool has_run =
      std::exchange(cpu_ns_, record.readings.cpu_ns) != record.readings.cpu_ns || !record.has_cpu_clock();
  Step step{
      record, record.context, {}, elapsed_ns, has_run ? std::max<uint64_t>(above(elapsed_ns, off_ns), 1) : 0,
      off_ns};
  step.usual_look_ns = std::min(earlier_look_ns, look_ns_);
  step.sleeps = count_sleeps(record) + (observation_ && observation_->activity == Activity::Asleep ? 1 : 0);
  Scopes& scopes = step.context.scopes;
  scopes.erase(std::ranges::remove(scopes, false, &Scope::counts_waits).begin(), scopes.end());
  for (const Scope& scope : scopes) {
    // Carried work has no start time. If it is first seen together with a call, it has most likely made that call.
    const bool has_new_call =
        scope.relation == wire::Relation::Carried && !step.ages_ns.empty() && step.ages_ns[0] != kOld;
    step.ages_ns.push_back(std::max(age_of(scope, record), has_new_call ? step.ages_ns[0] : 0));
  }
  time_ns_ = record.time_ns;
  scopes_ = scopes;
  return step;
}

// Nearly all looks find a thread in the sleep where the last one left it.
bool OffCpuAccount::extend_sleep(const Record& record, Ledger& ledger) {
  if (!observation_ || observation_->activity != Activity::Asleep || record.state != ThreadState::Asleep ||
      record.readings.cpu_ns != cpu_ns_ || record.context.stack != nullptr ||
      record.context.scopes != observed_scopes_) {
    return false;
  }
  add_to_sleep(*observation_, advance_clock(record), record.time_ns, ledger);
  return true;
}

void OffCpuAccount::sleep_on(uint64_t time_ns, Ledger& ledger) {
  if (!observation_ || observation_->activity != Activity::Asleep || !running_looks_.empty() ||
      time_ns <= time_ns_)
    return;
  clock_ns_ = static_cast<int64_t>(static_cast<uint64_t>(clock_ns_) + time_ns - time_ns_);
  add_to_sleep(*observation_, time_ns - time_ns_, time_ns, ledger);
}

void OffCpuAccount::add_to_sleep(Observation& observation, uint64_t ns, uint64_t time_ns, Ledger& ledger) {
  time_ns_ = observation.context.wait.until_ns = time_ns;
  observation.billed_ns += ns;
  observation.due_ns += ns;
  if (observation.due_ns >= std::clamp(observation.billed_ns / 2, kLeastDue, kMostDue)) flush(ledger);
}

void OffCpuAccount::flush(Ledger& ledger) {
  if (!observation_) return;
  Context& context = observation_->context;
  context.time_ns += observation_->due_ns;
  ledger.bill(context, Activity::Asleep, std::exchange(observation_->due_ns, 0));
  context.wait.from_ns = context.wait.until_ns;
}

// From outside, the clock of a thread that runs shows only how far it was as it got its CPU, or at the last tick. But
// its time off the CPU stands still while it runs, so the next exact reading tells what the last such look would have read.
void OffCpuAccount::add_running_looks(const Record& next, Ledger& ledger) {
  std::vector<Record> looks = std::exchange(running_looks_, {});
  if (looks.empty() || !next.has_cpu_clock() || time_ns_ == 0) return;
  const auto beyond_clock = [this](const Record& record) {
    return static_cast<uint64_t>(std::max(clock_of(record), clock_ns_)) - static_cast<uint64_t>(clock_ns_);
  };
  // A wait that the next look has found began within its round, and likely soon after its call, if that is new.
  const uint64_t start_ns = next.context.scopes.empty() ? 0 : next.context.scopes[0].start_ns;
  const uint64_t new_wait_ns = next.state == ThreadState::Running ? 0
                               : start_ns > looks.back().time_ns
                                   ? std::min(above(next.time_ns, start_ns), next.intervals.look_ns)
                                   : std::min(beyond_clock(next), next.intervals.look_ns) / 2;
  for (Record& look : looks) {
    if (look.time_ns > next.time_ns) break;
    const uint64_t unshown_ns = &look != &looks.back() ? look.intervals.look_ns / 2 : 0;
    const uint64_t off_ns = std::min({above(beyond_clock(next), new_wait_ns),
                                      above(beyond_clock(look), unshown_ns), look.time_ns - time_ns_});
    look.readings.cpu_ns = look.time_ns - static_cast<uint64_t>(clock_ns_) - off_ns;
    add_exact(look, ledger);
  }
}

void OffCpuAccount::add(const Record& record, Ledger& ledger) {
  if (record.time_ns < time_ns_ || (time_ns_ == 0 && !record.has_cpu_clock())) return;
  if (record.kind == RecordKind::Look && record.state == ThreadState::Running) {
    if (running_looks_.size() == kMostUnseenRounds) running_looks_.pop_back();
    if (running_looks_.empty() || running_looks_.back().time_ns <= record.time_ns)
      running_looks_.push_back(record);
    return;
  }
  add_running_looks(record, ledger);
  add_exact(record, ledger);
}

void OffCpuAccount::add_exact(const Record& record, Ledger& ledger) {
  if (extend_sleep(record, ledger)) return;
  flush(ledger);
  Step step = advance(record);
  if (record.kind == RecordKind::Inherited && !scopes_.empty() && scopes_[0].start_ns != 0) {
    // The child's CPU clock was 0 at the fork, where its calls start.
    const auto at_fork_ns = static_cast<int64_t>(scopes_[0].start_ns);
    const auto ns =
        static_cast<uint64_t>(std::exchange(first_clock_ns_, at_fork_ns)) - static_cast<uint64_t>(at_fork_ns);
    if (static_cast<int64_t>(ns) > 0)
      ledger.write_off(step.context, Activity::Asleep, Remainder::BeforeTakeover, ns);
  }
  std::optional<Observation> earlier = std::exchange(observation_, std::nullopt);
  if (earlier) end_observation(*earlier, step, ledger);
  const uint64_t new_ns = divide_among_scopes(step);
  if (record.kind != RecordKind::Look) decide(record.readings);
  if (record.state != ThreadState::Running && !scopes_.empty())
    begin_observation(step, step.known_part(new_ns, 0), earlier, ledger);
  release(step, ledger);
}

// Gives the last observation the time until the thread went on.
void OffCpuAccount::end_observation(Observation& observation, Step& step, Ledger& ledger) {
  const ThreadState state = step.record.state;
  const bool is_asleep = observation.activity == Activity::Asleep;
  const bool goes_on = step.ran_ns == 0 && is_asleep == (state == ThreadState::Asleep);
  const uint64_t free_ns = step.off_ns - step.least_in_new_scope();
  uint64_t ns = std::min(free_ns, state == ThreadState::Running || goes_on ? step.off_ns : step.off_ns / 2);
  uint64_t borrowed_ns = 0;

  if (!has_all_calls(scopes_, observation.context.scopes)) {
    // The call has ended without a record, most likely halfway through the last round.
    const uint64_t likely_ns = std::max(above(step.elapsed_ns, look_ns_ / 2), observation.look_ns / 2);
    const Scope& innermost = observation.context.scopes[0];
    if (is_asleep) {
      // A look into a call that is shorter than a round stands for those that no look met.
      const uint64_t wanted_ns = likely_ns + above(observation.look_ns / 2, observation.billed_ns);
      ns = std::min(free_ns, wanted_ns);
      borrowed_ns = borrow(wanted_ns - ns, step);
    } else {
      // A timed call would have reported its end after any wait worth the name.
      ns = innermost.start_ns != 0 && !has_call(scopes_, innermost) ? 0 : std::min(ns, likely_ns);
    }
  } else if (is_asleep && step.ran_ns != 0 && observation.billed_ns + ns < observation.look_ns &&
             is_like_others(observation.context)) {
    if (claims_.size() == kMostUnseenRounds) claims_.erase(claims_.begin());
    claims_.push_back({observation.context, observation.look_ns - observation.billed_ns - ns});
  }
  ns = step.known_part(ns, wire::gap_between_looks(observation.billed_ns));
  step.off_ns -= ns;
  observation.billed_ns += ns;
  observation.context.time_ns += ns;
  if (!is_asleep && observation.context.stack == nullptr) {
    held_for(observation.context).waiting_ns += ns;
  } else {
    ledger.bill(observation.context, observation.activity, ns + borrowed_ns);
  }
}

// Takes from the sleeps that no look has met, outside the call that has ended.
uint64_t OffCpuAccount::borrow(uint64_t wanted_ns, const Step& step) {
  uint64_t ns = 0;
  for (Held& held : held_) {
    if (!has_all_calls(step.context.scopes, held.context.scopes)) continue;
    ns += take_from(held.unseen_ns, wanted_ns - ns);
    ns += take_from(held.undecided_ns, wanted_ns - ns);
  }
  return ns;
}

// Holds the step's time for the scopes that were open then. Returns the part that lies in all of them.
uint64_t OffCpuAccount::divide_among_scopes(Step& step) {
  // Short waits for a CPU go to whichever call is sampled next, which evens out.
  const wire::Readings& now = step.record.readings;
  const bool is_sample = step.record.kind == RecordKind::PerfSample || step.record.kind == RecordKind::Tick;
  const uint64_t waits = std::max<uint64_t>(above(now.preemptions, switches_.preemptions), 1);
  const bool evens_out = is_sample && now.sleeps != wire::kUnread && now.sleeps == switches_.sleeps &&
                         step.off_ns / waits < wire::kLongWait;

  Context context = with_stack_of({}, step.context);
  // The samples at the two ends of the step each stand for half of its running time, so the wait lies in between.
  context.time_ns = above(step.record.time_ns, step.ran_ns / 2);
  auto ages_ns = step.ages_ns;
  std::optional<uint64_t> in_all_ns;
  for (uint64_t given_ns = 0; given_ns < step.off_ns;) {
    const uint64_t age_ns = evens_out || ages_ns.empty() ? kOld : std::ranges::min(ages_ns);
    // If the time does not fit into the call, the thread has likely run just before it and inside it.
    const uint64_t inside_ns = step.off_ns <= age_ns ? step.off_ns : above(age_ns, step.ran_ns);
    const uint64_t ns = above(inside_ns, given_ns);
    if (ns != 0) held_for(context).undecided_ns += ns;
    given_ns += ns;
    if (!in_all_ns) in_all_ns = ns;
    context.time_ns = std::min(context.time_ns, above(step.record.time_ns, age_ns));
    for (size_t index = ages_ns.size(); index-- > 0;) {
      if (ages_ns[index] != age_ns) continue;
      ages_ns.erase(ages_ns.begin() + index);
      context.scopes.erase(context.scopes.begin() + index);
    }
  }
  return in_all_ns.value_or(0);
}

void OffCpuAccount::decide(const wire::Readings& readings) {
  if (readings.sleeps == wire::kUnread) return;
  const bool has_slept = std::exchange(switches_, readings).sleeps != readings.sleeps;
  for (Held& held : held_) {
    if (has_slept && held.undecided_ns != 0) held.unseen_until_ns = held.context.time_ns;
    (has_slept ? held.unseen_ns : held.waiting_ns) += std::exchange(held.undecided_ns, 0);
  }
}

void OffCpuAccount::begin_observation(const Step& step, uint64_t new_ns,
                                      const std::optional<Observation>& earlier, Ledger& ledger) {
  const bool has_run = step.ran_ns != 0;
  const uint64_t since_ns = earlier && !has_run ? earlier->since_ns : time_ns_;
  // Until the thread has run, it is where it was seen asleep.
  Context context = step.context;
  if (context.stack == nullptr && earlier && !has_run)
    context = with_stack_of(earlier->context, std::move(context));
  context.wait.from_ns = context.wait.until_ns = time_ns_;
  const bool is_asleep = step.record.state == ThreadState::Asleep;
  // A thread that has run for most of the round is most likely waiting for the watcher itself.
  if (!is_asleep && above(step.elapsed_ns, step.ran_ns) < std::min(step.elapsed_ns, look_ns_) / 2) return;

  const Activity activity = is_asleep ? Activity::Asleep : Activity::WaitingForCpu;
  Held& held = held_for(context);
  const uint64_t ns = take_from(held.undecided_ns, new_ns);
  if (is_asleep || context.stack != nullptr) {
    ledger.bill(context, activity, ns);
  } else {
    held.waiting_ns += ns;
  }
  if (is_asleep && is_like_others(context)) last_asleep_ = context;
  observed_scopes_ = step.record.context.scopes;
  observation_ = {std::move(context), activity, since_ns, step.known_part(look_ns_, 0),
                  ns + (earlier && !has_run ? earlier->billed_ns : 0)};
}

// Bills what has found a stack, and what will find none.
void OffCpuAccount::release(const Step& step, Ledger& ledger) {
  const bool shows_own_stack = step.record.kind != RecordKind::Look && step.context.stack != nullptr;
  if (shows_own_stack) last_running_ = step.context;
  const bool ends_call = step.record.kind == RecordKind::CallEnd && !scopes_.empty();
  const uint64_t most_ns = kMostUnseenRounds * look_ns_;
  for (size_t index = 0; index < held_.size(); ++index) {
    Held& held = held_[index];
    if (held.context.scopes.empty()) {
      // The rest is kept for borrow().
      const uint64_t ns = std::exchange(held.waiting_ns, 0) +
                          take_from(held.unseen_ns, above(held.unseen_ns, most_ns)) +
                          take_from(held.undecided_ns, above(held.undecided_ns, most_ns));
      ledger.write_off(held.context, Activity::Asleep, Remainder::Unwanted, ns);
      continue;
    }
    const bool is_open = has_all_calls(scopes_, held.context.scopes);
    if (is_open && shows_own_stack && held.waiting_ns >= wire::kShortestWait)
      ledger.bill(with_stack_of(step.context, held.context), Activity::WaitingForCpu,
                  std::exchange(held.waiting_ns, 0));
    pay_claims(held, ledger);
    const bool has_ended = !is_open || (ends_call && held.context.scopes[0].is_same_call(scopes_[0]));
    if ((has_ended && held.undecided_ns == 0) || held.unseen_ns + held.undecided_ns > most_ns ||
        index + kMostHeld < held_.size()) {
      bill_without_observation(held, ledger);
    }
  }
  std::erase_if(held_,
                [](const Held& held) { return held.waiting_ns + held.undecided_ns + held.unseen_ns == 0; });
}

void OffCpuAccount::pay_claims(Held& held, Ledger& ledger) {
  for (Claim& claim : claims_) {
    if (!is_in_same_function(claim.context, held.context)) continue;
    const uint64_t ns = take_from(claim.ns, held.unseen_ns);
    held.unseen_ns -= ns;
    if (ns != 0) ledger.bill(with_stack_of(claim.context, held.context), Activity::Asleep, ns);
  }
  std::erase_if(claims_, [](const Claim& claim) { return claim.ns == 0; });
}

void OffCpuAccount::bill_without_observation(Held& held, Ledger& ledger) {
  const Scopes& scopes = held.context.scopes;
  const auto bill = [&](Activity activity, uint64_t ns, const Context& like, bool is_alike) {
    if (ns < wire::kShortestWait || scopes.empty())
      return ledger.write_off(held.context, activity, Remainder::TooLittle, ns);
    ledger.bill(is_alike ? with_stack_of(like, held.context) : held.context, activity, ns);
  };
  bill(Activity::WaitingForCpu, std::exchange(held.waiting_ns, 0), last_running_,
       has_all_calls(last_running_.scopes, scopes));
  if (held.undecided_ns == 0 && held.unseen_ns != 0) held.context.time_ns = held.unseen_until_ns;
  held.unseen_ns += std::exchange(held.undecided_ns, 0);
  pay_claims(held, ledger);
  // The rest is taken to be like the last sleep that was seen, unless it is so much that the watcher cannot have looked.
  const uint64_t ns = std::exchange(held.unseen_ns, 0);
  bill(Activity::Asleep, ns, last_asleep_,
       is_in_same_function(last_asleep_, held.context) && ns <= 2 * kMostUnseenRounds * look_ns_);
}

OffCpuAccount::Held& OffCpuAccount::held_for(const Context& context) {
  const auto found = std::ranges::find_if(held_, [&](const Held& held) {
    return held.context.scopes.size() == context.scopes.size() &&
           has_all_calls(held.context.scopes, context.scopes);
  });
  Held& held = found != held_.end() ? *found : held_.emplace_back();
  held.context = with_stack_of({}, context);
  return held;
}

// The part of the time since the last record in which no look was due yet.
uint64_t OffCpuAccount::unwatched_ns(uint64_t time_ns) const {
  const uint64_t slept_ns = observation_ ? time_ns_ - observation_->since_ns : 0;
  return std::min(above(time_ns, time_ns_), wire::gap_between_looks(slept_ns) + look_ns_);
}

uint64_t OffCpuAccount::likely_end_ns(uint64_t time_ns) const {
  return time_ns_ + (unwatched_ns(time_ns) / 2);
}

void OffCpuAccount::close(uint64_t time_ns, Ledger& ledger) {
  if (!running_looks_.empty()) time_ns = std::min(time_ns, running_looks_.front().time_ns);
  flush(ledger);
  if (observation_ && observation_->activity == Activity::Asleep) {
    const uint64_t ns = unwatched_ns(time_ns);
    observation_->context.time_ns += ns;
    ledger.bill(observation_->context, Activity::Asleep, ns);
  }
  for (Held& held : held_) bill_without_observation(held, ledger);
  *this = {};
}

}  // namespace nexus::collector
