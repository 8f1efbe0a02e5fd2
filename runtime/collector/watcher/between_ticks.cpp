#include "collector/watcher/between_ticks.h"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <bit>

#include "collector/accounting/arithmetic.h"
#include "collector/watcher/prompt_thread.h"
#include "wire/signal_info.h"

namespace nexus::collector {
namespace {

using wire::ThreadState;
using wire::WaitGate;

constexpr size_t kMostExamined = 8;
// The looks at a thread are judged after this many, and after each doubling.
constexpr size_t kFewestLooks = 64;
constexpr size_t kMostLooks = 512;
// A thread that runs for this many periods without a sample is left to its ticks for that time.
constexpr uint64_t kMostMissedPeriods = 32;
constexpr double kMostHaste = 4;

// These go on unnoticed after a handler, or libc repeats them. -1 is a page fault. A read or write on a socket with a
// timeout does not.
bool is_safe_without_gate(long call) {
  constexpr long kCalls[] = {-1,          SYS_futex,    SYS_wait4,      SYS_waitid, SYS_openat,
                             SYS_close,   SYS_fsync,    SYS_fdatasync,  SYS_flock,  SYS_fcntl,
                             SYS_pread64, SYS_pwrite64, SYS_mmap,       SYS_munmap, SYS_mprotect,
                             SYS_madvise, SYS_brk,      SYS_newfstatat, SYS_clone};
  return std::ranges::count(kCalls, call) != 0;
}

// A thread that this one has just displaced cannot be told from one that has long waited for a CPU.
void move_to_another_cpu() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) < 2) return;
  cpu_set_t others = allowed;
  CPU_CLR(static_cast<size_t>(sched_getcpu()), &others);
  sched_setaffinity(0, sizeof others, &others);
  sched_setaffinity(0, sizeof allowed, &allowed);
}

}  // namespace

BetweenTicks::BetweenTicks(const Host& host, uint64_t period_ns)
    : host_(host.memory.bytes()),
      random_(base::now_ns()),
      period_ns_(period_ns),
      thread_([this] { run(); }) {}

BetweenTicks::~BetweenTicks() {
  {
    const std::scoped_lock lock(mutex_);
    is_ending_ = true;
  }
  changed_.notify_one();
  thread_.join();
  for (auto& [tid, thread] : threads_) {
    if (std::atomic<WaitGate>* gate = thread.keeps_step ? gate_of(thread) : nullptr)
      gate->store(WaitGate::Closed);
  }
}

bool BetweenTicks::examine(uint32_t tid) {
  if (examined_ >= kMostExamined) return false;
  ++examined_;
  const std::scoped_lock lock(mutex_);
  new_tids_.push_back(tid);
  changed_.notify_one();
  return true;
}

// Sleeps until a random moment at which there is work. Returns false at the end.
bool BetweenTicks::await_threads() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return is_ending_ || !new_tids_.empty() || !threads_.empty(); });
  for (const uint32_t tid : std::exchange(new_tids_, {})) {
    if (!threads_.try_emplace(tid, host_, tid).second) --examined_;
  }
  const bool samples = threads_.size() > examined_;
  const uint64_t period =
      samples ? std::min<uint64_t>(period_ns_, 10 * base::kMillisecond) : base::kMillisecond;
  // A sample gets the time since the one before. Only with such pauses is that alike in every phase of a loop.
  const auto pause_ns = static_cast<uint64_t>(std::exponential_distribution<>()(random_) *
                                              static_cast<double>(period) / (samples ? haste_ : 1));
  changed_.wait_for(lock, std::chrono::nanoseconds(pause_ns), [this] { return is_ending_; });
  return !is_ending_;
}

void BetweenTicks::run() {
  run_promptly("nexus-pacer");
  while (await_threads()) {
    host_.blocks.read_new();
    absl::erase_if(threads_, [this](auto& entry) {
      Thread& thread = entry.second;
      return !(thread.keeps_step ? sample(thread) : observe(thread));
    });
  }
}

bool BetweenTicks::observe(Thread& thread) {
  const bool lives = thread.task.update();
  const TaskState& seen = thread.task.latest();
  thread.looks.push_back({host_.clock.to_ns(seen.time), seen.state != ThreadState::Asleep});
  const size_t count = thread.looks.size();
  if (lives && (count < kFewestLooks || !std::has_single_bit(count))) return true;
  thread.keeps_step = lives && keeps_step_with_tick(thread.looks, host_.setup.tick_ns);
  if (lives && !thread.keeps_step && count < kMostLooks) return true;
  --examined_;
  thread.looks = {};
  thread.sampled_at_cpu_ns = seen.progress.cpu_ns;
  return thread.keeps_step;
}

// Null if the thread cannot be signalled safely.
std::atomic<WaitGate>* BetweenTicks::gate_of(Thread& thread) {
  const auto is_its = [&](const Slot& slot) { return slot.shared->tid.load() == thread.task.tid(); };
  if (host_.setup.hooks_waits == 0 || !host_.memory.is_intact() || !host_.memory.learn_signal())
    return nullptr;
  if (thread.slot == nullptr) {
    const auto found = std::ranges::find_if(host_.blocks.slots, is_its);
    thread.slot = found != host_.blocks.slots.end() ? &*found : nullptr;
    if (thread.slot != nullptr) thread.slot->shared->gate.store(WaitGate::Wanted);
  }
  return thread.slot != nullptr && is_its(*thread.slot) ? &thread.slot->shared->gate : nullptr;
}

void BetweenTicks::note_sleep(Thread& thread, std::atomic<WaitGate>& gate) {
  const TaskState& seen = thread.task.latest();
  WaitGate state = gate.load();
  // A thread that waits only for other threads may never pass a hook. Any call that it is in ends as it wakes.
  if (state == WaitGate::Wanted && seen.system_call.value_or(SYS_futex) == SYS_futex &&
      gate.compare_exchange_strong(state, WaitGate::Open)) {
    thread.opened_in = seen.progress;
  } else if (state == WaitGate::Open && seen.progress != thread.opened_in && !seen.is_stopped &&
             !is_safe_without_gate(seen.system_call.value_or(-1)) && !thread.task.has_moved()) {
    // It waits in a way that no hook sees.
    gate.store(WaitGate::Closed);
  }
}

bool BetweenTicks::signal(const Thread& thread, std::atomic<WaitGate>& gate) const {
  WaitGate state = WaitGate::Open;
  if (!gate.compare_exchange_strong(state, WaitGate::Signalling))
    return state == WaitGate::InCall && gate.compare_exchange_strong(state, WaitGate::OwesSample);
  const wire::Setup& setup = host_.setup;
  const siginfo_t info = wire::signal_between_ticks(setup.signal);
  const bool is_sent = host_.memory.header().has_begun_exec.load() == 0 &&
                       syscall(SYS_rt_tgsigqueueinfo, setup.pid, thread.task.tid(), setup.signal, &info) == 0;
  if (!is_sent) gate.store(WaitGate::Closed);
  return is_sent;
}

bool BetweenTicks::sample(Thread& thread) {
  if (!thread.task.update()) return false;
  const TaskState& seen = thread.task.latest();
  std::atomic<WaitGate>* const gate = gate_of(thread);
  // A look takes a while, and must not miss the first moments of a thread that gets a CPU meanwhile.
  const bool is_sampled = gate != nullptr &&
                          (seen.state == ThreadState::Running || thread.task.has_moved()) &&
                          signal(thread, *gate);
  if (gate != nullptr && seen.state == ThreadState::Asleep) note_sleep(thread, *gate);
  if (seen.state != ThreadState::Running && thread.task.read_cpu() == sched_getcpu()) move_to_another_cpu();

  const uint64_t unsampled_ns = above(seen.progress.cpu_ns, thread.sampled_at_cpu_ns);
  const bool is_missed = unsampled_ns > kMostMissedPeriods * period_ns_;
  if (is_missed) missed_ns_ += unsampled_ns;
  // On a busy machine many turns give no sample, so more are taken. A slow change keeps that apart from the loop's phases.
  const double periods = static_cast<double>(unsampled_ns) / static_cast<double>(period_ns_);
  if (is_sampled) haste_ = std::clamp(haste_ + ((std::min(periods, 8.0) - 1) / 64), 1.0, kMostHaste);
  if (is_missed || is_sampled) thread.sampled_at_cpu_ns = seen.progress.cpu_ns;
  return true;
}

}  // namespace nexus::collector
