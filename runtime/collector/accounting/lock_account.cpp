#include "collector/accounting/lock_account.h"

#include <algorithm>
#include <utility>

#include "collector/accounting/arithmetic.h"

namespace nexus::collector {
namespace {

// How long a wait is kept for its holder's next sample, and for how long a holder's samples can serve.
constexpr uint64_t kTimeForSample = 100'000'000;
constexpr uint64_t kRemembered = 2'000'000'000;
// A wait is cut into slices of this length, or into the most slices if that is fewer.
constexpr uint64_t kSlice = 1'000'000;
constexpr uint64_t kMostSlices = 64;
// A program may back out of a cycle by a time-out, so that is worth a line only if it takes long.
constexpr uint64_t kLongTimeout = 1'000'000'000;
constexpr size_t kMostDeadlocks = 16;

}  // namespace

void LockAccount::add(const Record& record) {
  time_ns_ = std::max(time_ns_, record.time_ns);
  if (record.kind == RecordKind::Flush || record.kind == RecordKind::SamplingEnd) flushed_ns_ = time_ns_;
  if (!record.is_of_holder()) return;
  history_.add(record);
  if (record.state == wire::ThreadState::Asleep) look_for_deadlock(record);
}

void LockAccount::look_for_deadlock(const Record& record) {
  if (known_deadlocks_.size() == kMostDeadlocks) return;
  Deadlock deadlock = history_.deadlock_at(record.held_lock, record.time_ns);
  if (deadlock.links.empty() || (deadlock.has_timeout && deadlock.lasted_ns < kLongTimeout)) return;
  std::vector<std::string> locks;
  locks.reserve(deadlock.links.size());
  for (const Deadlock::Link& link : deadlock.links) locks.push_back(link.held_lock);
  std::ranges::sort(locks);
  if (known_deadlocks_.insert(std::move(locks)).second) new_deadlocks_.push_back(std::move(deadlock));
}

// The slices are probed at a random phase, so that they cannot keep step with the holders.
void LockAccount::divide(const Sample& wait, Samples& parts) {
  const LockWait& seen = wait.context.wait;
  const uint64_t span_ns = above(seen.until_ns, seen.from_ns);
  const uint64_t slices = std::clamp<uint64_t>(span_ns / kSlice, 1, kMostSlices);
  const uint64_t step_ns = span_ns / slices;
  const uint64_t first_ns = seen.from_ns + (step_ns != 0 ? random_() % step_ns : 0);
  Shares shares(wait.amount, slices);
  for (uint64_t slice = 0; slice < slices; ++slice) {
    Contention contention = history_.contention_at(seen.lock, wait.context.tid, first_ns + (slice * step_ns));
    if (slice == 0 || contention != *parts.back().contention) {
      Sample& part = parts.emplace_back(wait);
      part.contention = std::make_shared<const Contention>(std::move(contention));
      part.amount = 0;
    }
    parts.back().amount += shares.take(1);
  }
}

Samples LockAccount::divide(Samples samples) {
  std::erase_if(samples, [&](const Sample& sample) {
    const bool is_wait = sample.activity == Activity::Asleep && sample.context.wait.lock != 0;
    if (is_wait) waits_.push_back(sample);
    return is_wait;
  });
  std::erase_if(waits_, [&](const Sample& wait) {
    const LockWait& seen = wait.context.wait;
    const bool is_due = seen.from_ns <= flushed_ns_ || above(time_ns_, seen.until_ns) >= kTimeForSample;
    if (is_due) divide(wait, samples);
    return is_due;
  });
  history_.forget_before(above(time_ns_, kRemembered));
  return samples;
}

std::string describe(const Deadlock& deadlock) {
  const auto thread = [](const Deadlock::Link& link) {
    return link.thread + " (thread " + std::to_string(link.tid) + ")";
  };
  const std::vector<Deadlock::Link>& links = deadlock.links;
  std::string text = deadlock.has_timeout ? "deadlock until a wait times out: " : "deadlock: ";
  text += thread(links[0]);
  for (size_t index = 1; index <= links.size(); ++index) {
    const Deadlock::Link& link = links[index % links.size()];
    text +=
        (index == 1 ? " waits for " : ", which waits for ") + link.held_lock + ", held by " + thread(link);
  }
  return text;
}

}  // namespace nexus::collector
