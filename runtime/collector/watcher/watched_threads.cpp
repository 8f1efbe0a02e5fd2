#include "collector/watcher/watched_threads.h"

#include "collector/accounting/arithmetic.h"
#include "collector/system/budget.h"

namespace nexus::collector {
namespace {

// Listing the threads may take one part in this many of a core.
constexpr uint64_t kListingShare = 50;

}  // namespace

void Sleep::plan_next_look(const Host& host, uint64_t now) {
  next_look_at = now + host.clock.to_counts(wire::gap_between_looks(host.clock.to_ns(above(now, since))));
}

WatchedThread& WatchedThreads::keep(uint32_t tid, const Round& round) {
  const auto [entry, is_new] = threads_.try_emplace(tid, host_, tid);
  has_changed_ |= is_new;
  entry->second.kept_in = round.start;
  return entry->second;
}

WatchedThread* WatchedThreads::find(uint32_t tid) {
  const auto found = threads_.find(tid);
  return found != threads_.end() ? &found->second : nullptr;
}

void WatchedThreads::list(const Round& round) {
  const uint64_t gap_ns = host_.clock.to_ns(above(round.start, std::exchange(listed_in_, round.start)));
  const bool follows_on = std::exchange(has_wanted_all_since_listing_, true);
  for (WatchedThread* thread : all_) thread->is_listed = false;
  for (const uint32_t tid : host_.proc.list_threads()) {
    const bool is_new = follows_on && !threads_.contains(tid);
    WatchedThread& thread = keep(tid, round);
    thread.is_listed = true;
    if (is_new) thread.unlisted_ns = gap_ns;
  }
}

void WatchedThreads::begin_round(const Round& round, bool wants_all) {
  tids_of_slots_.resize(host_.blocks.slots.size());
  for (size_t index = 0; index < tids_of_slots_.size(); ++index) {
    const Slot& slot = host_.blocks.slots[index];
    const uint32_t tid = slot.shared->tid.load(std::memory_order_acquire);
    const uint32_t earlier = std::exchange(tids_of_slots_[index], tid);
    if (earlier == tid) continue;
    if (const auto left = threads_.find(earlier); left != threads_.end() && left->second.slot == &slot)
      left->second.slot = nullptr;
    if (tid != 0) keep(tid, round).slot = &slot;
  }
  has_wanted_all_since_listing_ &= wants_all;
  if (const uint64_t now_ns = base::now_ns(); wants_all && now_ns >= next_listing_ns_)
    next_listing_ns_ = now_ns + pause_after(kListingShare, [&] { list(round); });

  for (const WatchedThread* thread : all_) {
    if (thread->slot != nullptr || thread->is_listed || thread->kept_in >= last_round_) continue;
    threads_.erase(uint32_t{thread->task.tid()});
    has_changed_ = true;
  }
  last_round_ = round.start;
  if (!std::exchange(has_changed_, false)) return;
  all_.clear();
  for (auto& [tid, thread] : threads_) all_.push_back(&thread);
}

}  // namespace nexus::collector
