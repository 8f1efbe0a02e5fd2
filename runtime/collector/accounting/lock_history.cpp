#include "collector/accounting/lock_history.h"

#include <algorithm>

#include "collector/accounting/arithmetic.h"

namespace nexus::collector {
namespace {

constexpr size_t kLongestChain = 64;
// An awaited lock is looked at far more often than this, unless its looks have been lost.
constexpr uint64_t kOverdue = 250'000'000;
constexpr uint64_t kJustBefore = 1'500'000;

}  // namespace

void LockHistory::add(const Record& record) {
  Lock& lock = locks_[record.held_lock];
  const Context& holder = record.context;
  if (record.kind == RecordKind::Holding) {
    std::deque<OwnSample>& samples = lock.own_samples[holder.tid];
    if (holder.stack != nullptr && (samples.empty() || samples.back().time_ns <= record.time_ns))
      samples.push_back({record.time_ns, holder.stack});
    return;
  }
  if (holder.tid != 0) lock.name = record.lock_name;
  if (record.state == wire::ThreadState::Asleep) lock.slept_at_ns[holder.tid] = record.time_ns;
  Hold hold{record.time_ns, record.time_ns, record.readings.cpu_ns, record.state, holder};
  if (!lock.holds.empty()) {
    Hold& last = lock.holds.back();
    if (record.time_ns < last.confirmed_ns) return;
    const bool is_same_thread = last.holder.tid == holder.tid && last.holder.thread == holder.thread;
    const bool has_not_run = is_same_thread && last.cpu_ns == hold.cpu_ns;
    // A look brings a stack if the holder has begun another sleep.
    if (last.state == record.state && holder.stack == nullptr &&
        (record.state == wire::ThreadState::Running ? is_same_thread : has_not_run)) {
      last.confirmed_ns = record.time_ns;
      return;
    }
    // One that has woken, and waits for a CPU, is still where it slept.
    if (has_not_run && record.state == wire::ThreadState::Runnable) hold.holder.stack = last.holder.stack;
  }
  lock.holds.push_back(std::move(hold));
}

void LockHistory::forget_before(uint64_t time_ns) {
  for (auto entry = locks_.begin(); entry != locks_.end();) {
    Lock& lock = entry->second;
    while (!lock.holds.empty() && lock.holds.front().confirmed_ns < time_ns) lock.holds.pop_front();
    for (auto& [tid, samples] : lock.own_samples) {
      while (!samples.empty() && samples.front().time_ns < time_ns) samples.pop_front();
    }
    std::erase_if(lock.own_samples, [](const auto& each) { return each.second.empty(); });
    std::erase_if(lock.slept_at_ns, [&](const auto& each) { return each.second < time_ns; });
    entry = lock.holds.empty() && lock.own_samples.empty() ? locks_.erase(entry) : std::next(entry);
  }
}

std::vector<LockHistory::Link> LockHistory::chain_at(uint64_t lock, uint64_t time_ns) const {
  std::vector<Link> chain;
  while (chain.size() < kLongestChain) {
    const auto found = locks_.find(lock);
    if (found == locks_.end()) break;
    const std::deque<Hold>& holds = found->second.holds;
    const auto after = std::ranges::upper_bound(holds, time_ns, {}, &Hold::from_ns);
    if (after == holds.begin()) break;
    const Hold& hold = *std::prev(after);
    if (hold.holder.tid == 0 || (after == holds.end() && above(time_ns, hold.confirmed_ns) > kOverdue)) break;
    const bool repeats = std::ranges::any_of(
        chain, [&](const Link& link) { return link.hold->holder.tid == hold.holder.tid; });
    chain.push_back({&found->second, &hold});
    if (repeats || hold.holder.wait.lock == 0) break;
    lock = hold.holder.wait.lock;
  }
  return chain;
}

// The threads are looked at one after another, so a cycle may be one that never was. It is real if there is a stretch
// of time through which each is known to have slept with its lock held.
uint64_t LockHistory::time_together(const std::vector<Link>& cycle) {
  uint64_t from_ns = 0;
  uint64_t until_ns = UINT64_MAX;
  for (const Link& link : cycle) {
    if (link.hold->holder.wait.lock == 0) return 0;
    from_ns = std::max(from_ns, link.hold->from_ns);
    until_ns = std::min(until_ns, link.hold->confirmed_ns);
  }
  return above(until_ns, from_ns);
}

const LockHistory::OwnSample* LockHistory::nearest_sample(const Link& link, uint64_t time_ns) {
  const auto own = link.lock->own_samples.find(link.hold->holder.tid);
  if (own == link.lock->own_samples.end() || own->second.empty()) return nullptr;
  const std::deque<OwnSample>& samples = own->second;
  const auto next = std::ranges::lower_bound(samples, time_ns, {}, &OwnSample::time_ns);
  if (next == samples.begin()) return &*next;
  const auto last = std::prev(next);
  return next == samples.end() || time_ns - last->time_ns < next->time_ns - time_ns ? &*last : &*next;
}

Holder LockHistory::holder_at(const Link& link, uint64_t time_ns) {
  const Hold& hold = *link.hold;
  const bool is_runnable = hold.state == wire::ThreadState::Runnable;
  const Stack unknown{{}, Stack::Root::Unsampled};
  if (hold.holder.stack != nullptr) return {*hold.holder.stack, is_runnable};
  if (hold.state == wire::ThreadState::Asleep) return {unknown, false};
  const OwnSample* sample = nearest_sample(link, is_runnable ? hold.from_ns : time_ns);
  if (sample == nullptr) return {unknown, is_runnable};
  if (!is_runnable) return {*sample->stack, false};

  // Its own samples show where it is preempted, but not where it wakes from a sleep that no look has met.
  const bool was_just_sampled = hold.from_ns - sample->time_ns < kJustBefore;
  if (link.lock->slept_at_ns.contains(hold.holder.tid) && !was_just_sampled) return {unknown, true};
  // If a single look has found it so, the watcher itself has most likely taken its core.
  return {*sample->stack, hold.confirmed_ns != hold.from_ns};
}

Contention LockHistory::contention_at(uint64_t lock, uint32_t waiter, uint64_t time_ns) const {
  Contention contention;
  if (const auto found = locks_.find(lock); found != locks_.end()) contention.lock = found->second.name;
  const std::vector<Link> chain = chain_at(lock, time_ns);
  std::vector<uint32_t> tids = {waiter};
  for (const Link& link : chain) {
    const Context& holder = link.hold->holder;
    const bool repeats = std::ranges::find(tids, holder.tid) != tids.end();
    contention.is_deadlock = repeats && !deadlock_at(holder.wait.lock, time_ns).links.empty();
    // Outside a deadlock, the thread has just got the lock that it was seen to wait for.
    if (&link == chain.data() && (!repeats || contention.is_deadlock)) contention.holder = holder.thread;
    if (repeats) break;
    tids.push_back(holder.tid);
    contention.chain.push_back(holder_at(link, time_ns));
  }
  return contention;
}

Deadlock LockHistory::deadlock_at(uint64_t lock, uint64_t time_ns) const {
  std::vector<Link> cycle = chain_at(lock, time_ns);
  if (cycle.size() < 2 || cycle.back().hold != cycle.front().hold) return {};
  cycle.pop_back();
  Deadlock deadlock{.links = {}, .lasted_ns = time_together(cycle)};
  if (deadlock.lasted_ns == 0) return {};
  for (const Link& link : cycle) {
    deadlock.links.push_back({link.hold->holder.thread, link.hold->holder.tid, link.lock->name});
    deadlock.has_timeout |= link.hold->holder.wait.has_timeout;
  }
  std::ranges::rotate(deadlock.links, std::ranges::min_element(deadlock.links, {}, &Deadlock::Link::tid));
  return deadlock;
}

}  // namespace nexus::collector
