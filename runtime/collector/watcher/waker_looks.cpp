#include "collector/watcher/waker_looks.h"

#include <algorithm>
#include <utility>

namespace nexus::collector {

void WakerLooks::note_ended_waits() {
  ends_.read(host_.memory.header().wait_ends, [this](const wire::WaitEnd& end) {
    if (WatchedThread* thread = threads_.find(end.tid)) thread->sleep.next_look_at = 0;
  });
}

void WakerLooks::follow(const WatchedThread& thread) {
  if (thread.is_in_marked_wait()) youngest_since_ = std::max(youngest_since_, thread.sleep.since);
}

void WakerLooks::end_round(const Round& round) {
  constexpr size_t kLooksPerRound = 16;
  Sleep youngest;
  youngest.since = std::exchange(youngest_since_, 0);
  youngest.plan_next_look(host_, turned_at_);
  if (youngest.since == 0 || round.start < youngest.next_look_at) return;
  turned_at_ = round.start;
  const std::vector<WatchedThread*>& all = threads_.all();
  size_t looks = 0;
  for (size_t step = 0; step < all.size() && looks < kLooksPerRound; ++step) {
    WatchedThread& thread = *all[next_++ % all.size()];
    if (thread.state != wire::ThreadState::Asleep) continue;
    thread.sleep.next_look_at = 0;
    ++looks;
  }
}

void WakerLooks::add_running(std::vector<uint32_t>& tids) const {
  const auto waits = [this](uint32_t tid) {
    const WatchedThread* thread = threads_.find(tid);
    return thread != nullptr && thread->is_in_marked_wait();
  };
  if (std::ranges::none_of(tids, waits)) return;
  for (const WatchedThread* thread : threads_.all()) {
    if (thread->state != wire::ThreadState::Asleep) tids.push_back(thread->task.tid());
  }
}

}  // namespace nexus::collector
