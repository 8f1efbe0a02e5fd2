#include "probe/hooks/wait_hooks.h"

#include <linux/futex.h>

#include <array>
#include <utility>

#include "probe/core/startup.h"
#include "probe/cpu/actions.h"
#include "probe/hooks/redirect.h"
#include "probe/system/proc_files.h"
#include "wire/signal_info.h"

namespace nexus::probe {
namespace {

using wire::WaitGate;

// After a handler, these end with EINTR or with a part of their work, even under SA_RESTART; see signal(7). None has
// more than six arguments, and all of those are words.
constexpr const char* kWaits[] = {
    "clock_nanosleep", "nanosleep",      "usleep",      "sleep",      "thrd_sleep",  "pause",
    "sigsuspend",      "sigtimedwait",   "sigwaitinfo", "poll",       "__poll_chk",  "ppoll",
    "__ppoll_chk",     "select",         "pselect",     "epoll_wait", "epoll_pwait", "epoll_pwait2",
    "sem_timedwait",   "sem_clockwait",  "aio_suspend", "msgrcv",     "msgsnd",      "semop",
    "semtimedop",      "accept",         "accept4",     "connect",    "recv",        "__recv_chk",
    "recvfrom",        "__recvfrom_chk", "recvmsg",     "recvmmsg",   "send",        "sendto",
    "sendmsg",         "sendmmsg",       "read",        "__read_chk", "readv",       "write",
    "writev",          "sendfile",       "sendfile64",  "splice",     "getrandom",   "ioctl",
    "tcdrain"};
// A signal that met the next program would kill it.
constexpr const char* kExecs[] = {"execve",  "execveat", "fexecve", "execv", "execvp",
                                  "execvpe", "execl",    "execle",  "execlp"};

constinit long (*original_waits[std::size(kWaits)])(long, long, long, long, long, long);
constinit long (*original_execs[std::size(kExecs)])(long, long, long, long, long, long, long, long);

// The collector leaves frames of this name out of stacks.
template <size_t Index>
long hooked_wait(long a, long b, long c, long d, long e, long f) {
  return call_behind_gate(original_waits[Index], a, b, c, d, e, f);
}

bool is_pending_here() {
  uint64_t pending = 0;
  sys::call(SYS_rt_sigpending, &pending, 8);
  return (pending & sys::signal_bit(static_cast<int>(program.setup.signal))) != 0;
}

// The collector can be held up between taking the gate and sending. The signal ends this wait, and its handler opens the
// gate. It is closed if the thread blocks the signal, or the collector has stopped.
void await_signal(wire::ThreadSlot& slot) {
  constexpr uint64_t kPause = 5 * sys::kMillisecond;
  for (uint64_t waited_ns = 0; slot.gate.load() == WaitGate::Signalling; waited_ns += kPause) {
    if (waited_ns >= 5 * sys::kSecond || (shared().collector_life.load() & FUTEX_OWNER_DIED) != 0 ||
        (waited_ns != 0 && is_pending_here())) {
      return slot.gate.store(WaitGate::Closed);
    }
    sys::wait(reinterpret_cast<std::atomic<uint32_t>&>(slot.gate),
              static_cast<uint32_t>(WaitGate::Signalling), kPause);
  }
}

[[gnu::noinline]] void prepare_for_exec() {
  if (process().shared.load() != nullptr && process().is_callers()) {
    shared().has_begun_exec.store(1);
    for_each_thread([](const Thread& thread) {
      if (wire::ThreadSlot* const slot = thread.shared) await_signal(*slot);
    });
  }
  lift_shield();
}

// It ends in a jump, which leaves any further arguments where they are.
template <size_t Index>
long hooked_exec(long a, long b, long c, long d, long e, long f, long g, long h) {
  prepare_for_exec();
  return original_execs[Index](a, b, c, d, e, f, g, h);
}

template <size_t... Waits, size_t... Execs>
bool redirect_all(std::index_sequence<Waits...> /*waits*/, std::index_sequence<Execs...> /*execs*/,
                  bool with_waits) {
  const std::array redirections = {redirection(kExecs[Execs], original_execs[Execs], hooked_exec<Execs>)...,
                                   redirection(kWaits[Waits], original_waits[Waits], hooked_wait<Waits>)...};
  return redirect_functions(
             std::span(redirections).first(with_waits ? redirections.size() : sizeof...(Execs))) &&
         with_waits;
}

// Asking for an event would tell for sure, but a seccomp filter may kill for that.
bool perf_may_be_refused() {
  char level[1];
  return options_mention("sampler") || sys::call(SYS_prctl, PR_GET_SECCOMP) != 0 ||
         sys::read_start("/proc/sys/kernel/perf_event_paranoid", level).empty() || level[0] > '2';
}

}  // namespace

void hook_waits() {
  program.setup.hooks_waits = static_cast<uint8_t>(program.sees_action_changes &&
                                                   redirect_all(std::make_index_sequence<std::size(kWaits)>(),
                                                                std::make_index_sequence<std::size(kExecs)>(),
                                                                perf_may_be_refused()));
}

bool enter_gate(wire::ThreadSlot& slot) {
  for (;;) {
    await_signal(slot);
    WaitGate gate = slot.gate.load();
    if (gate == WaitGate::Signalling) continue;
    if (gate != WaitGate::Wanted && gate != WaitGate::Open) return false;
    if (slot.gate.compare_exchange_strong(gate, WaitGate::InCall)) return true;
  }
}

void leave_gate() {
  // A handler may have forked meanwhile, and the child has no slot.
  wire::ThreadSlot* const slot = current_thread->shared;
  if (slot == nullptr) return;
  WaitGate gate = WaitGate::InCall;
  if (slot->gate.compare_exchange_strong(gate, WaitGate::Open) || gate != WaitGate::OwesSample ||
      !slot->gate.compare_exchange_strong(gate, WaitGate::Signalling)) {
    return;
  }
  const siginfo_t info = wire::signal_between_ticks(program.setup.signal);
  if (sys::call(SYS_rt_tgsigqueueinfo, process().pid, current_thread->tid, info.si_signo, &info) != 0)
    slot->gate.store(WaitGate::Open);
}

}  // namespace nexus::probe
