#include "collector/sources/timer_requests.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "base/system.h"
#include "collector/sources/task_status.h"

namespace nexus::collector {
namespace {

constexpr uint64_t kSteadyFor = 10 * base::kMillisecond;
constexpr size_t kMostCandidates = 16;

void send_wake_up(const wire::Setup& setup, uint32_t tid) {
  siginfo_t info{};
  info.si_signo = static_cast<int>(setup.signal);
  info.si_code = SI_QUEUE;
  info.si_value.sival_ptr = reinterpret_cast<void*>(wire::SignalValue::WakeUp);
  syscall(SYS_rt_tgsigqueueinfo, setup.pid, tid, setup.signal, &info);
}

}  // namespace

void TimerRequests::request(uint32_t tid) {
  if (waiting_.size() >= wire::kMaxThreads) waiting_.pop_front();
  waiting_.push_back(tid);
}

void TimerRequests::deliver(uint64_t now_ns) {
  wire::Header& header = host_.header();
  const uint32_t taken = header.timer_requests_served.load();
  if (taken == posted_) {
    wake_up_interval_ns_ = kSteadyFor;
    next_wake_up_ns_ = now_ns + (host_.setup().tick_ns * 2);
    sleeps_.clear();
  }
  for (; !waiting_.empty() && posted_ - taken < wire::kTimerRequests; waiting_.pop_front()) {
    header.timer_requests[posted_++ % wire::kTimerRequests].store(waiting_.front());
  }
  header.timers_requested.store(posted_, std::memory_order_release);
  // With `listen`, the watcher serves them.
  if (taken == posted_ || (host_.listens() && host_.wake_watcher()) || now_ns < next_wake_up_ns_) return;
  wake_a_thread();
  next_wake_up_ns_ = now_ns + wake_up_interval_ns_;
  wake_up_interval_ns_ = std::min(wake_up_interval_ns_ * 5 / 4, base::kSecond);
}

// A signal would cut a timed wait short. A thread that has been in one untimed wait since the last look is safe to
// signal; failing that, so is one that has not slept at all, but for the microseconds in which it might start to.
void TimerRequests::wake_a_thread() {
  std::vector<uint32_t> tids = host_.list_threads();
  if (tids.size() > kMostCandidates)
    tids.erase(tids.begin() + (kMostCandidates / 2), tids.end() - (kMostCandidates / 2));
  const absl::flat_hash_map<uint32_t, uint64_t> earlier = std::exchange(sleeps_, {});
  for (const bool running : {false, true}) {
    for (const uint32_t tid : tids) {
      const std::optional<TaskStatus> status = read_status(host_, tid);
      if (!status || status->blocks_signal || status->is_running != running) continue;
      sleeps_[tid] = status->sleeps;
      const auto before = earlier.find(tid);
      if (before == earlier.end() || before->second != status->sleeps) continue;
      if (running || (host_.header().signal_restarts.load() == 1 && waits_without_timeout(host_, tid))) {
        return send_wake_up(host_.setup(), tid);
      }
    }
  }
}

}  // namespace nexus::collector
