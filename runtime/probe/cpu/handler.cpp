#include "probe/cpu/handler.h"

#include "probe/core/thread.h"
#include "probe/cpu/timers.h"
#include "probe/unwind/capture.h"
#include "probe/wall/waiting.h"

namespace nexus::probe {
namespace {

enum class Source : uint8_t { Tick, RequestedTimer, WakeUp, Forked, Perf, PerfOnce, Host };

Source source_of(const siginfo_t& info) {
  // Only a real-time signal can be shared with the program, whose own descriptors may send these codes.
  if (!wire::is_real_time(program.setup.signal)) {
    if (info.si_code == POLL_IN) return Source::Perf;
    if (info.si_code == POLL_HUP) return Source::PerfOnce;
  }
  if (info.si_code != SI_TIMER && info.si_code != SI_QUEUE) return Source::Host;
  switch (static_cast<wire::SignalValue>(reinterpret_cast<uint64_t>(info.si_value.sival_ptr))) {
    case wire::SignalValue::Tick:
      return Source::Tick;
    case wire::SignalValue::RequestedTimer:
      return Source::RequestedTimer;
    case wire::SignalValue::WakeUp:
      return Source::WakeUp;
    case wire::SignalValue::Forked:
      return Source::Forked;
  }
  return Source::Host;
}

uint64_t first_word(const sigset_t& set) { return *reinterpret_cast<const unsigned long*>(&set); }

// Does what the kernel would have done without Nexus.
void pass_to_host(int signal, siginfo_t* info, ucontext_t& context) {
  struct sigaction& action = program.host_action;
  const auto handler = action.sa_handler;
  if (handler == SIG_IGN) return;
  if (handler == SIG_DFL) {
    if (signal == SIGURG || signal == SIGWINCH || signal == SIGCHLD || signal == SIGCONT) return;
    const uint64_t default_action[4] = {};
    sys::call(SYS_rt_sigaction, signal, default_action, 0, 8);
    sys::call(SYS_tgkill, sys::process_id(), sys::thread_id(), signal);
    return;
  }
  const uint64_t mask = first_word(context.uc_sigmask) | first_word(action.sa_mask) |
                        ((action.sa_flags & SA_NODEFER) != 0 ? 0 : sys::signal_bit(signal));
  const auto with_info = action.sa_sigaction;
  if ((static_cast<unsigned>(action.sa_flags) & SA_RESETHAND) != 0) action.sa_handler = SIG_DFL;
  sys::call(SYS_rt_sigprocmask, SIG_SETMASK, &mask, 0, 8);
  if ((action.sa_flags & SA_SIGINFO) != 0) {
    with_info(signal, info, &context);
  } else {
    handler(signal);
  }
}

uint64_t read_cpu_clock() { return sys::read_clock(CLOCK_THREAD_CPUTIME_ID); }

uint64_t wall_ns() { return counts_to_ns(count_in_handler()); }

bool should_rest(const Thread& thread) {
  const bool in_scope = thread.top != thread.scopes || thread.carried.count != 0;
  return sampling_is_over() || (!in_scope && shared().idle.load(std::memory_order_relaxed) != 0);
}

// The first signals of a thread that is outside every scope and was found by the collector.
void witness(Thread& thread, Source source, const wire::Registers& registers) {
  if (source == Source::Tick || should_rest(thread)) return;
  const uint64_t cpu_ns = read_cpu_clock();
  capture(thread, registers,
          {.kind = wire::SampleKind::Witness, .weight_ns = since(thread.witnessed_cpu_ns, cpu_ns)});
  thread.witnessed_cpu_ns = cpu_ns;
  // A brief thread gets no more than that, or its last moments would weigh more than its first.
  if (source != Source::PerfOnce || tick_interval() != program.setup.tick_ns) arm(thread);
}

// What ticks left unbilled during a delay must not go to the window's first samples.
void drop_time_before_window(Thread& thread, Source source) {
  const uint64_t open_for = since(process().window_start_ns, sys::read_clock(CLOCK_MONOTONIC));
  if (open_for == 0) return;
  thread.awaits_window = false;
  // Only a tick can follow a long system call.
  const uint64_t most = std::max(tick_interval(), source == Source::Tick ? open_for : 0);
  thread.billing.skip_to(since(most, read_cpu_clock()));
}

void sample(Thread& thread, Source source, const wire::Registers& registers) {
  const uint64_t perf_period =
      std::min(thread.shared->perf_period_ns.load(std::memory_order_relaxed), sys::kSecond);
  uint64_t weight = 0;
  if (thread.shared->reported_ns.load(std::memory_order_relaxed) != 0) {
    thread.billing.skip_to(std::min(thread.shared->reported_ns.exchange(0), read_cpu_clock()));
    // Signals have just been unblocked. Only a tick settles the rest, and a later one would find another stack.
    if (thread.has_timer) source = Source::Tick;
  }
  if (thread.awaits_window) drop_time_before_window(thread, source);
  if (source == Source::Tick) {
    const Billing::Clocks now = read_cpu_clocks();
    thread.cpu_time.correct(wall_ns(), now.exact);
    weight = thread.billing.on_tick(now, tick_interval(), perf_period);
    if (should_rest(thread)) {
      disarm(thread);
    } else {
      await_tick(thread);
    }
  } else if (source == Source::Perf) {
    // Only ticks keep a guess from drifting.
    if (thread.has_timer) {
      const uint64_t cpu_ns = thread.cpu_time.at_sample(wall_ns(), perf_period, read_cpu_clock);
      weight = thread.billing.on_perf(cpu_ns, perf_period, tick_interval());
    } else {
      weight = thread.billing.on_perf_alone(read_cpu_clock(), tick_interval());
    }
    // The program may have consumed a tick's signal, with sigwait for one.
    if (thread.billing.misses_ticks(tick_interval())) await_tick(thread);
  }
  const uint64_t cpu_ns = thread.billing.last_signal();
  std::atomic<uint64_t>& billed = thread.shared->billed_ns;
  billed.store(billed.load(std::memory_order_relaxed) + weight, std::memory_order_relaxed);
  thread.shared->cpu_seen_ns.store(cpu_ns, std::memory_order_release);
  // Other signals leave `cpu_ns` behind the clock.
  if (source == Source::Tick || source == Source::Perf)
    capture_with_waiting(thread, registers, weight, cpu_ns);
}

Thread* meet_thread() {
  Thread* thread = current_thread;
  if (thread->tid == 0) {
    thread = thread_has_ended ? nullptr : adopt_thread();
    // glibc keeps the first 32 keys in the thread's control block, and allocates for the others.
    if (thread != nullptr && program.has_thread_key && program.thread_key < 32) {
      pthread_setspecific(program.thread_key, thread);
    }
  }
  return thread != nullptr && share_thread(*thread) ? thread : nullptr;
}

}  // namespace

void handle_signal(int signal, siginfo_t* info, void* context) {
  auto& interrupted = *static_cast<ucontext_t*>(context);
  const Source source = source_of(*info);
  if (source == Source::Host) return pass_to_host(signal, info, interrupted);
  if (source == Source::Forked) return program.on_busy_child();
  if (process().period_ns.load(std::memory_order_acquire) == 0) return;

  serve_timer_requests();
  if (source == Source::WakeUp) return;
  if (source == Source::RequestedTimer) delete_requested_timer(info->si_timerid);
  Thread* thread = meet_thread();
  if (thread == nullptr) return;
  (thread->armed ? sample : witness)(*thread, source, cpu::interrupted(interrupted));
}

}  // namespace nexus::probe
