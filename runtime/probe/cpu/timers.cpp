#include "probe/cpu/timers.h"

#include <span>

#include "probe/core/messages.h"
#include "probe/cpu/periods.h"

namespace nexus::probe {

NEXUS_PER_PROCESS PerProcess<Sampling> sampling;

namespace {

// The timers that the collector has asked for.
struct RequestedTimers {
  std::atomic<uint32_t> seen;                           // of Header::timers_requested
  std::atomic<uint64_t> entries[wire::kTimerRequests];  // a thread id and its timer, or 0
};
NEXUS_PER_PROCESS PerProcess<RequestedTimers> requested_timers;

// The kernel looks at these timers only at its ticks, so this means "at the next tick".
constexpr uint64_t kNextTick = 50'000;

// As the kernel declares it; glibc's hides the thread id in older versions.
struct KernelSigevent {
  wire::SignalValue value;
  int signal;
  int notify;
  uint32_t tid;
  int padding[11];
};

bool create_timer(uint32_t tid, wire::SignalValue value, int& timer) {
  if (program.cannot_take_signals.load()) return false;
  // Each timer holds one of the user's pending signals, which the program needs too.
  long result = -EAGAIN;
  if (slots->timers.fetch_add(1) < program.timer_budget) {
    KernelSigevent event{value, static_cast<int>(program.setup.signal), SIGEV_THREAD_ID, tid, {}};
    result = sys::call(SYS_timer_create, sys::cpu_clock(tid, sys::CpuTime::Exact), &event, &timer);
    if (result == 0) return true;
  }
  slots->timers.fetch_sub(1);
  // EINVAL is a thread that has just ended.
  if (result != -EINVAL) {
    warn_once(Warning::Timers,
              "no CPU-time timer for some threads, so not all of their time is sampled; raise ulimit -i");
  }
  return false;
}

void set_timer(int timer, uint64_t cpu_ns) {
  const itimerspec once{{}, sys::to_timespec(cpu_ns)};
  sys::call(SYS_timer_settime, timer, 0, &once, 0);
}

void replace_timer(std::atomic<uint64_t>& entry, uint64_t old_timer, uint64_t new_timer) {
  if (entry.compare_exchange_strong(old_timer, new_timer)) {
    if (old_timer != 0) destroy_timer(static_cast<int>(old_timer));
  } else if (new_timer != 0) {
    destroy_timer(static_cast<int>(new_timer));
  }
}

void signal_at_next_tick(uint32_t tid, std::atomic<uint64_t>& entry) {
  int timer = 0;
  if (tid == 0 || tid >> 28 != 0 || !create_timer(tid, wire::SignalValue::RequestedTimer, timer)) return;
  replace_timer(entry, entry.load(), uint64_t{tid} << 32 | static_cast<uint32_t>(timer));
  set_timer(timer, kNextTick);
}

// A thread that ends before its timer fires leaves the timer behind.
void delete_if_left_behind(std::atomic<uint64_t>& entry) {
  const uint64_t unanswered = entry.load();
  if (unanswered != 0 && sys::call(SYS_tgkill, process().pid, unanswered >> 32, 0) == -ESRCH)
    replace_timer(entry, unanswered, 0);
}

// Returns false if the thread has no timer. The kernel gives no timer the id of one that was deleted just now.
bool hasten(const Thread* thread) {
  if (thread == nullptr || !thread->cpu.has_timer) return false;
  set_timer(thread->cpu.timer, kNextTick);
  return true;
}

void serve_request(uint32_t tid, uint32_t number) {
  delete_if_left_behind(requested_timers->entries[(number - 16) % wire::kTimerRequests]);
  for (const Slot& slot : slots->all()) {
    if (slot.owner.load(std::memory_order_relaxed) == tid && hasten(slot.thread.load())) return;
  }
  // A thread that sleeps on would get a timer for each request.
  for (std::atomic<uint64_t>& entry :
       std::span(requested_timers->entries).first(std::min<size_t>(number, wire::kTimerRequests))) {
    if (const uint64_t older = entry.load(); older != 0 && older >> 32 == tid) replace_timer(entry, older, 0);
  }
  signal_at_next_tick(tid, requested_timers->entries[number % wire::kTimerRequests]);
}

}  // namespace

uint64_t tick_interval() {
  const uint64_t settled_ns = settled(&wire::Periods::tick_ns);
  const uint64_t tick_ns = program.setup.tick_ns;
  return settled_ns != 0 ? std::max(settled_ns, tick_ns) : wire::tick_interval(sampling_period_ns(), tick_ns);
}

void arm(Thread& thread, const wire::Readings& now) {
  CpuState& cpu = thread.cpu;
  if (!cpu.has_timer) cpu.has_timer = create_timer(thread.tid, wire::SignalValue::Tick, cpu.timer);
  cpu.armed = true;
  cpu.armed_at_ns = cpu.ticked_at_ns = now.cpu_ns;
  cpu.system_ns = now.system_ns;
  cpu.pace.start(now.cpu_ns);
  thread.shared->armed.store(1);
  // A random start gives a thread that lives for less than the interval its fair chance.
  const uint64_t spread = tick_interval() - program.setup.tick_ns + 1;
  if (thread.cpu.has_timer)
    set_timer(thread.cpu.timer, kNextTick + ((now.cpu_ns * 0x9e37'79b9'7f4a'7c15 >> 16) % spread));
}

void await_tick(const Thread& thread) {
  const uint64_t interval = tick_interval() * (thread.cpu.pace.is_skipping() ? wire::kTicksUntilTimeout : 1);
  const uint64_t tick = program.setup.tick_ns;
  if (thread.cpu.has_timer) set_timer(thread.cpu.timer, interval == tick ? kNextTick : interval - (tick / 2));
}

void signal_after(Thread& thread, uint64_t cpu_ns, wire::SignalValue value) {
  delete_timer(thread);
  thread.cpu.has_timer = create_timer(thread.tid, value, thread.cpu.timer);
  if (thread.cpu.has_timer) set_timer(thread.cpu.timer, cpu_ns);
}

void serve_timer_requests() {
  const uint32_t timers_requested = shared().timers_requested.load(std::memory_order_acquire);
  uint32_t seen = requested_timers->seen.load(std::memory_order_relaxed);
  if (seen == timers_requested || !requested_timers->seen.compare_exchange_strong(seen, timers_requested))
    return;
  if (timers_requested - seen > wire::kTimerRequests) seen = timers_requested - wire::kTimerRequests;
  for (; seen != timers_requested; ++seen)
    serve_request(shared().timer_requests[seen % wire::kTimerRequests].load(), seen);
  shared().timer_requests_served.store(timers_requested);
}

// A perf event is refused for a program that is not dumpable, as after it has dropped root.
bool threads_need_standby() {
  return listens() || sampling->follows_locks ||
         (sampling->has_all_threads &&
          (shared().has_perf.load() == 0 || sys::call(SYS_prctl, PR_GET_DUMPABLE) != 1));
}

void stand_by(Thread& thread) {
  // While perf events work, a thread need only notice that they no longer do.
  constexpr uint64_t kSlowStandby = 100 * sys::kMillisecond;
  if (process().exiting.load(std::memory_order_relaxed) || !threads_need_standby()) return;
  if (!thread.cpu.has_timer)
    thread.cpu.has_timer = create_timer(thread.tid, wire::SignalValue::Tick, thread.cpu.timer);
  const bool files_want_it = (sampling->follows_locks || sampling->has_all_threads) &&
                             shared().idle.load(std::memory_order_relaxed) == 0 && !sampling_is_over();
  if (thread.cpu.has_timer && (files_want_it || listens()))
    set_timer(thread.cpu.timer, files_want_it || shared().has_perf.load() == 0 ? kNextTick : kSlowStandby);
}

void delete_all_timers() {
  for (std::atomic<uint64_t>& entry : requested_timers->entries) replace_timer(entry, entry.load(), 0);
  for_each_thread([](const Thread& thread) {
    if (thread.cpu.has_timer) sys::call(SYS_timer_delete, thread.cpu.timer);
  });
}

void signal_all_threads() {
  for_each_thread([](const Thread& thread) { hasten(&thread); });
}

void delete_requested_timer(int timer) {
  const uint64_t own = uint64_t{sys::thread_id()} << 32 | static_cast<uint32_t>(timer);
  for (std::atomic<uint64_t>& entry : requested_timers->entries) {
    if (entry.load(std::memory_order_relaxed) == own) replace_timer(entry, own, 0);
  }
}

}  // namespace nexus::probe
