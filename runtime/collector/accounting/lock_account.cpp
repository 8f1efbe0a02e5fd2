#include "collector/accounting/lock_account.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "collector/accounting/arithmetic.h"

namespace nexus::collector {
namespace {

// How long a wait is kept for its holder's next sample, how long for the first, and for how long samples can serve.
constexpr uint64_t kTimeForSample = 100'000'000;
constexpr uint64_t kTimeForFirstSample = 1'000'000'000;
constexpr uint64_t kRemembered = 2'000'000'000;
// A wait is cut into slices of this length, or into the most slices if that is fewer.
constexpr uint64_t kSlice = 1'000'000;
constexpr uint64_t kMostSlices = 64;
constexpr size_t kMostDeadlocks = 16;

bool lacks_stack(const Sample& part) {
  const std::vector<Holder>& chain = part.contention->chain;
  return !chain.empty() && chain.back().stack.root == Stack::Root::Unsampled;
}

std::string thread_of(const Deadlock::Link& link) {
  return link.thread + " (thread " + std::to_string(link.tid) + ")";
}

std::string describe_waits(const Deadlock& deadlock) {
  const std::vector<Deadlock::Link>& links = deadlock.links;
  std::string text = thread_of(links[0]);
  if (deadlock.kind == Deadlock::Kind::Refused) {
    return text +
           " waits for a priority-inheriting mutex, and the kernel has found that this closes a cycle, or "
           "that the holder has ended";
  }
  for (size_t index = 1; index <= links.size(); ++index) {
    const Deadlock::Link& link = links[index % links.size()];
    text +=
        (index == 1 ? " waits for " : ", which waits for ") + link.held_lock + ", held by " + thread_of(link);
  }
  return text;
}

}  // namespace

void LockAccount::add(const Record& record) {
  time_ns_ = std::max(time_ns_, record.time_ns);
  if (record.kind == RecordKind::Flush || record.kind == RecordKind::SamplingEnd) flushed_ns_ = time_ns_;
  if (!record.is_of_holder()) return;
  history_.add(record);
  review_deadlocks(record.hold.fate);
  if (record.state == wire::ThreadState::Asleep) look_for_deadlock(record);
}

void LockAccount::look_for_deadlock(const Record& record) {
  Deadlock deadlock = history_.deadlock_at(record.held_lock, record.time_ns);
  if (deadlock.links.empty() || std::ranges::count(known_deadlocks_, deadlock, &KnownDeadlock::deadlock) != 0)
    return;
  const bool is_said = said_count_ < kMostDeadlocks && said_.insert(describe(deadlock)).second;
  said_count_ += static_cast<size_t>(is_said);
  if (is_said) new_deadlocks_.push_back(deadlock);
  known_deadlocks_.push_back({std::move(deadlock), is_said});
}

// No lock of a deadlock changes hands, short of a time-out. If one does, it is not known which of the holds were true.
void LockAccount::review_deadlocks(HoldFate latest) {
  std::erase_if(known_deadlocks_, [&](KnownDeadlock& known) {
    Deadlock& deadlock = known.deadlock;
    const auto has = [&](HoldClaim claim) {
      return std::ranges::any_of(deadlock.links,
                                 [&](const Deadlock::Link& link) { return *link.claim == claim; });
    };
    const bool has_ended = has(HoldClaim::Stands);
    const bool is_released = has_ended && latest == HoldFate::Released;
    if (!has(HoldClaim::Refuted) && (!is_released || deadlock.has_timeout)) return has_ended;
    for (const Deadlock::Link& link : deadlock.links) *link.claim = HoldClaim::Refuted;
    if (known.was_said) {
      said_.erase(describe(deadlock));
      new_deadlocks_.emplace_back(deadlock).is_withdrawn = true;
    }
    return true;
  });
}

// The slices are probed at a random phase, so that they cannot keep step with the holders.
Samples LockAccount::divide_one(const Sample& wait) {
  Samples parts;
  const LockWait& seen = wait.context.wait;
  const uint64_t span_ns = above(seen.until_ns, seen.from_ns);
  const uint64_t slices = std::clamp<uint64_t>(span_ns / kSlice, 1, kMostSlices);
  const uint64_t step_ns = span_ns / slices;
  const uint64_t first_ns = seen.from_ns + (step_ns != 0 ? random_() % step_ns : 0);
  Shares shares(wait.values[kTime], slices);
  uint64_t until_ns = wait.span.from_ns;
  for (uint64_t slice = 0; slice < slices; ++slice) {
    Contention contention = history_.contention_at(seen.lock, wait.context.tid, first_ns + (slice * step_ns));
    if (slice == 0 || contention != *parts.back().contention) {
      Sample& part = parts.emplace_back(wait);
      part.contention = std::make_shared<const Contention>(std::move(contention));
      part.values[kTime] = 0;
      part.span.from_ns = until_ns;
    }
    const uint64_t ns = shares.take(1);
    parts.back().values[kTime] += ns;
    parts.back().span.until_ns = until_ns += ns;
  }
  return parts;
}

Samples LockAccount::divide(Samples samples) {
  std::erase_if(samples, [&](const Sample& sample) {
    const bool is_wait = sample.activity == Activity::Asleep && sample.context.wait.lock != 0;
    if (is_wait) waits_.push_back({sample, sample.context.wait.until_ns + kTimeForSample});
    return is_wait;
  });
  std::erase_if(waits_, [&](Wait& wait) {
    const LockWait& seen = wait.sample.context.wait;
    const bool is_flushed = seen.from_ns <= flushed_ns_;
    if (!is_flushed && time_ns_ < wait.due_ns) return false;
    Samples parts = divide_one(wait.sample);
    if (!is_flushed && above(time_ns_, seen.from_ns) < kTimeForFirstSample &&
        std::ranges::any_of(parts, lacks_stack)) {
      wait.due_ns = time_ns_ + kTimeForSample;
      return false;
    }
    std::ranges::move(parts, std::back_inserter(samples));
    return true;
  });
  history_.forget_before(above(time_ns_, kRemembered));
  // A deadlock that is out of sight stands.
  review_deadlocks(HoldFate::Unknown);
  return samples;
}

std::string describe(const Deadlock& deadlock) {
  const char* opening = deadlock.is_withdrawn
                            ? "this deadlock is withdrawn, since a thread of it has gone on: "
                        : deadlock.has_timeout ? "deadlock until a wait times out: "
                                               : "deadlock: ";
  const bool is_conditional = deadlock.kind == Deadlock::Kind::OwnMutex && !deadlock.is_withdrawn;
  return opening + describe_waits(deadlock) + (is_conditional ? ", unless another thread unlocks it" : "");
}

}  // namespace nexus::collector
