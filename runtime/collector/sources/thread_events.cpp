#include "collector/sources/thread_events.h"

#include <sys/resource.h>

#include <algorithm>

#include "collector/accounting/arithmetic.h"
#include "collector/process/task_status.h"

namespace nexus::collector {

ThreadEvents::ThreadEvents() : random_(base::now_ns()) {
  constexpr int kSpareDescriptors = 64;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  highest_descriptor_ = static_cast<int>(std::min<rlim_t>(limit.rlim_cur, 1 << 20)) - kSpareDescriptors;
}

base::Descriptor ThreadEvents::open_event(const Host& host, uint32_t tid, uint64_t period_ns,
                                          Repeats repeats) const {
  host.memory.header().has_opened_events.store(1);
  base::Descriptor event = open_perf_event(host, tid, period_ns, repeats);
  if (event.get() <= highest_descriptor_ || !event) return event;
  event = {};
  errno = EMFILE;
  return event;
}

// The slot may have gone to another thread.
void ThreadEvents::tell_period(uint32_t tid, const Thread& thread) {
  if (thread.slot != nullptr && thread.slot->tid.load() == tid)
    thread.slot->perf_period_ns.store(thread.is_hastened ? thread.fast_period_ns : thread.usual_period_ns);
}

// Even a paused event slows each context switch.
void ThreadEvents::close_all(uint32_t tid, Thread& thread) {
  wire::ThreadSlot* const slot = thread.slot;
  thread = {};
  thread.slot = slot;
  tell_period(tid, thread);
}

int ThreadEvents::open(const Host& host, uint32_t tid, uint64_t period_ns, Repeats repeats) {
  const std::scoped_lock lock(mutex_);
  Thread& thread = threads_[tid];
  close_all(tid, thread);
  thread.usual = open_event(host, tid, period_ns, repeats);
  if (!thread.usual) return errno;
  thread.usual_period_ns = repeats == Repeats::Always ? period_ns : 0;
  tell_period(tid, thread);
  return 0;
}

void ThreadEvents::close(uint32_t tid) {
  const std::scoped_lock lock(mutex_);
  close_all(tid, threads_[tid]);
}

void ThreadEvents::set_slot(uint32_t tid, const Slot* slot) {
  const std::scoped_lock lock(mutex_);
  Thread& thread = threads_[tid];
  thread.slot = slot != nullptr ? &*slot->shared : nullptr;
  tell_period(tid, thread);
}

void ThreadEvents::forget(uint32_t tid) {
  const std::scoped_lock lock(mutex_);
  if (auto entry = threads_.extract(tid)) close_all(tid, entry.mapped());
}

void ThreadEvents::forget_all() {
  const std::scoped_lock lock(mutex_);
  for (auto& [tid, thread] : threads_) close_all(tid, thread);
  threads_.clear();
}

// An event would slow a call that switches often. Its first reading only begins the count.
bool ThreadEvents::switches_often(const Host& host, uint32_t tid, Thread& thread) {
  base::Descriptor file;
  const SwitchReading now{base::now_ns(), 0,
                          read_progress(host.proc, tid, file).value_or(Progress()).arrivals};
  const SwitchReading before = std::exchange(thread.switches, now);
  return before.time_ns == 0 ||
         above(now.switches, before.switches) * kShortRun > now.time_ns - before.time_ns;
}

void ThreadEvents::speed_up(const Host& host, uint32_t tid, Thread& thread) {
  if (thread.usual) pause_perf_event(thread.usual);
  if (!thread.fast) thread.fast_period_ns = off_round(kShortestAutoPeriod, random_());
  thread.is_hastened = true;
  tell_period(tid, thread);
  if (thread.fast) return resume_perf_event(thread.fast);
  thread.fast = open_event(host, tid, thread.fast_period_ns, Repeats::Always);
  thread.lacks_fast = !thread.fast;
  if (thread.lacks_fast) slow_down(tid, thread);
}

void ThreadEvents::slow_down(uint32_t tid, Thread& thread) {
  if (!std::exchange(thread.is_hastened, false)) return;
  if (!thread.usual) thread.fast = {};
  if (thread.fast) pause_perf_event(thread.fast);
  tell_period(tid, thread);
  if (thread.usual) resume_perf_event(thread.usual);
}

void ThreadEvents::hasten(const Host& host, const std::vector<uint32_t>& tids) {
  const std::scoped_lock lock(mutex_);
  const std::vector<uint32_t> earlier = std::exchange(in_old_calls_, tids);
  std::ranges::sort(in_old_calls_);
  in_old_calls_.erase(std::ranges::unique(in_old_calls_).begin(), in_old_calls_.end());
  for (const uint32_t tid : earlier) {
    const auto found = threads_.find(tid);
    if (found == threads_.end() || std::ranges::binary_search(in_old_calls_, tid)) continue;
    slow_down(tid, found->second);
    found->second.switches = {};
  }
  for (const uint32_t tid : in_old_calls_) {
    const auto found = threads_.find(tid);
    if (found == threads_.end()) continue;
    Thread& thread = found->second;
    const bool is_fast_enough = thread.usual && thread.usual_period_ns <= kShortestAutoPeriod;
    if (thread.slot == nullptr || thread.lacks_fast || is_fast_enough) continue;
    if (!thread.usual && switches_often(host, tid, thread)) {
      slow_down(tid, thread);
    } else if (!thread.is_hastened) {
      speed_up(host, tid, thread);
    }
  }
}

}  // namespace nexus::collector
