#include "collector/accounting/lock_history.h"

#include <algorithm>

#include "collector/accounting/arithmetic.h"

namespace nexus::collector {
namespace {

// An awaited lock is looked at far more often than this, unless its looks have been lost.
constexpr uint64_t kOverdue = 250'000'000;
// A program may get out of a cycle by a time-out, or by unlocking a mutex from another thread. Such a cycle is a
// deadlock only if it lasts this long.
constexpr uint64_t kLongCycle = 1'000'000'000;

}  // namespace

void LockHistory::add_stack(SeenStacks& stacks, const Record& record) {
  if (record.context.stack == nullptr) return;
  std::deque<SeenStack>& own = stacks[record.context.tid];
  if (own.empty() || own.back().time_ns <= record.time_ns)
    own.push_back({record.time_ns, record.context.stack});
}

void LockHistory::settle_claim(Lock& lock, HoldClaim verdict) {
  if (lock.claim != nullptr && *lock.claim == HoldClaim::Open) *lock.claim = verdict;
  lock.claim = nullptr;
  lock.owner = 0;
}

void LockHistory::update_claim(Lock& lock, const Record& look) {
  const HoldFate fate = look.hold.fate;
  const uint32_t tid = look.context.tid;
  if (fate != HoldFate::Unknown)
    settle_claim(lock, fate == HoldFate::Released ? HoldClaim::Stands : HoldClaim::Refuted);
  if (fate == HoldFate::HandedOver) {
    lock.is_handed_over = true;
    if (!lock.name.empty() && !lock.name.starts_with("0x")) handed_over_globals_.insert(lock.name);
  }
  if (tid == 0 || (tid == lock.owner && *lock.claim == HoldClaim::Open)) return;
  settle_claim(lock, HoldClaim::Stands);
  lock.owner = tid;
  lock.claim = std::make_shared<HoldClaim>(HoldClaim::Open);
  lock.is_handed_over |= handed_over_globals_.contains(look.lock_name);
}

void LockHistory::add(const Record& record) {
  Lock& lock = locks_[record.held_lock];
  const Context& holder = record.context;
  if (record.kind == RecordKind::Holding) return add_stack(lock.own_samples, record);
  update_claim(lock, record);
  // A look without a stack does not tell again that the lock only stands for another.
  if (holder.tid != 0 && (holder.stack != nullptr || lock.name.empty())) {
    const bool is_stand_in = holder.wait.is_refused && holder.wait.lock == record.held_lock;
    lock.name = is_stand_in ? "[refused to thread " + std::to_string(holder.tid) + "]" : record.lock_name;
  }
  add_stack(lock.sleeps, record);
  Hold hold{record.time_ns,
            record.time_ns,
            record.readings.cpu_ns,
            record.state,
            holder,
            record.hold,
            holder.tid != 0 ? lock.claim : nullptr};
  if (!lock.holds.empty()) {
    Hold& last = lock.holds.back();
    if (record.time_ns < last.confirmed_ns) return;
    const bool is_same_thread = last.holder.tid == holder.tid && last.holder.thread == holder.thread;
    const bool has_not_run = is_same_thread && last.cpu_ns == hold.cpu_ns;
    // A look brings a stack if the holder has begun another sleep.
    if (last.state == record.state && last.claim == hold.claim && holder.stack == nullptr &&
        (record.state == wire::ThreadState::Running ? is_same_thread : has_not_run)) {
      last.confirmed_ns = record.time_ns;
      return;
    }
    if (has_not_run && record.state == wire::ThreadState::Asleep && holder.stack == nullptr)
      hold.holder = last.holder;
    // One that has woken, and waits for a CPU, is still where it slept.
    if (has_not_run && record.state == wire::ThreadState::Runnable) hold.holder.stack = last.holder.stack;
  }
  lock.holds.push_back(std::move(hold));
}

void LockHistory::forget_before(uint64_t time_ns) {
  for (auto entry = locks_.begin(); entry != locks_.end();) {
    Lock& lock = entry->second;
    while (!lock.holds.empty() && lock.holds.front().confirmed_ns < time_ns) lock.holds.pop_front();
    for (SeenStacks* stacks : {&lock.own_samples, &lock.sleeps}) {
      for (auto& [tid, own] : *stacks) {
        while (!own.empty() && own.front().time_ns < time_ns) own.pop_front();
      }
      std::erase_if(*stacks, [](const auto& each) { return each.second.empty(); });
    }
    const bool is_forgotten = lock.holds.empty() && lock.own_samples.empty();
    if (is_forgotten) settle_claim(lock, HoldClaim::Stands);
    entry = is_forgotten ? locks_.erase(entry) : std::next(entry);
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
    if (*hold.claim == HoldClaim::Refuted || found->second.is_handed_over) break;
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

const LockHistory::SeenStack* LockHistory::nearest(const SeenStacks& stacks, uint32_t tid, uint64_t time_ns) {
  const auto found = stacks.find(tid);
  if (found == stacks.end() || found->second.empty()) return nullptr;
  const std::deque<SeenStack>& own = found->second;
  const auto next = std::ranges::lower_bound(own, time_ns, {}, &SeenStack::time_ns);
  if (next == own.begin()) return &*next;
  const auto last = std::prev(next);
  return next == own.end() || time_ns - last->time_ns < next->time_ns - time_ns ? &*last : &*next;
}

Holder LockHistory::holder_at(const Link& link, uint64_t time_ns) {
  const Hold& hold = *link.hold;
  const bool is_runnable = hold.state == wire::ThreadState::Runnable;
  const Stack unknown{{}, Stack::Root::Unsampled};
  if (hold.holder.stack != nullptr) return {*hold.holder.stack, is_runnable};
  if (hold.state == wire::ThreadState::Asleep) return {unknown, false};
  // Its own samples show where it is preempted. A sleep that no look has met is taken to be like the nearest that one has.
  const bool has_woken = is_runnable && hold.news.has_woken;
  const SeenStack* seen = nearest(has_woken ? link.lock->sleeps : link.lock->own_samples, hold.holder.tid,
                                  is_runnable ? hold.from_ns : time_ns);
  if (seen == nullptr) return {unknown, is_runnable};
  // If a single look has found it preempted, the watcher itself has most likely taken its core.
  return {*seen->stack, has_woken || (is_runnable && hold.confirmed_ns != hold.from_ns)};
}

Contention LockHistory::contention_at(uint64_t lock, uint32_t waiter, uint64_t time_ns) const {
  Contention contention;
  if (const auto found = locks_.find(lock); found != locks_.end()) contention.lock = found->second.name;
  const std::vector<Link> chain = chain_at(lock, time_ns);
  std::vector<uint32_t> tids = {waiter};
  for (const Link& link : chain) {
    const Context& holder = link.hold->holder;
    const bool repeats = std::ranges::find(tids, holder.tid) != tids.end();
    const bool waits_for_own = holder.wait.lock == std::exchange(lock, holder.wait.lock);
    const bool is_deadlock = (repeats || waits_for_own) && !deadlock_at(lock, time_ns).links.empty();
    // Outside a deadlock, the thread has just got the lock that it was seen to wait for, or it has handed the lock over.
    if ((repeats || waits_for_own) && !is_deadlock) break;
    if (*link.hold->claim == HoldClaim::Open)
      contention.premises.push_back({link.hold->claim, contention.chain.size()});
    if (&link == chain.data() && !(waits_for_own && holder.wait.is_refused))
      contention.holder = holder.thread;
    if (repeats) {
      contention.is_deadlock = true;
      break;
    }
    tids.push_back(holder.tid);
    contention.chain.push_back(holder_at(link, time_ns));
    contention.last_wait = link.hold->state == wire::ThreadState::Asleep ? holder.wait.marked : WaitId();
  }
  return contention;
}

Deadlock LockHistory::deadlock_at(uint64_t lock, uint64_t time_ns) const {
  std::vector<Link> cycle = chain_at(lock, time_ns);
  if (cycle.size() < 2 || cycle.back().hold != cycle.front().hold) return {};
  cycle.pop_back();
  Deadlock deadlock;
  for (const auto& [held, hold] : cycle) {
    deadlock.links.push_back({hold->holder.thread, hold->holder.tid, held->name, hold->claim});
    deadlock.has_timeout |= hold->holder.wait.has_timeout;
  }
  const Hold& first = *cycle[0].hold;
  if (cycle.size() == 1 && first.news.anyone_may_unlock) deadlock.kind = Deadlock::Kind::OwnMutex;
  if (first.holder.wait.is_refused) deadlock.kind = Deadlock::Kind::Refused;
  const bool may_end = deadlock.has_timeout || deadlock.kind == Deadlock::Kind::OwnMutex;
  if (time_together(cycle) < (may_end ? kLongCycle : 1)) return {};
  std::ranges::rotate(deadlock.links, std::ranges::min_element(deadlock.links, {}, &Deadlock::Link::tid));
  return deadlock;
}

}  // namespace nexus::collector
