#include "probe/cpu/install_handler.h"

#include "probe/core/lock.h"
#include "probe/core/process.h"
#include "probe/cpu/handler.h"
#include "probe/cpu/signal_stack.h"
#include "probe/cpu/timers.h"

// glibc's other name for sigaction. ThreadSanitizer does not intercept it, and so does not delay the signal.
extern "C" int plain_sigaction(int, const struct sigaction*, struct sigaction*) __asm__("__sigaction");

namespace nexus::probe {
namespace {

using wire::kReservedSignal;

constexpr uint64_t kHasRestorer = 0x0400'0000;

// The flags and the restorer of Nexus's handler.
constinit KernelAction own_action{};

int sampling_signal() { return static_cast<int>(program.setup.signal); }

// The kernel sends SIGIO in place of a real-time signal of a perf event while the user's queue of signals is full.
void on_io_signal(int signal, siginfo_t* info, void* /*context*/) {
  const wire::Header* header = process().shared.load();
  if (info->si_code != SI_KERNEL || header == nullptr || header->has_opened_events.load() == 0)
    raise_by_default(signal);
}

bool needs_stand_in() { return program.setup.use_perf != 0 && sampling_signal() == kReservedSignal; }

void stand_in_for_default_io() {
  const KernelAction action = action_of(SIGIO);
  KernelAction stand_in = own_action;
  stand_in.handler = reinterpret_cast<uint64_t>(on_io_signal);
  if (needs_stand_in() && action.handler == 0) replace_action(SIGIO, action, stand_in);
}

// Unwinders and debuggers know a signal frame by libc's own code for the return. libc puts that into every action that
// it sets, so one is set to what it is.
KernelAction with_restorer_of_libc() {
  const KernelAction before = action_of(SIGIO);
  struct sigaction same{};
  plain_sigaction(SIGIO, nullptr, &same);
  plain_sigaction(SIGIO, &same, nullptr);
  const KernelAction set = action_of(SIGIO);
  replace_action(SIGIO, set, before);
  return {reinterpret_cast<uint64_t>(handle_signal), set.flags & kHasRestorer, set.restorer, 0};
}

// A signal that is blocked on its own is one that the program takes with sigwait or a signalfd. glibc's handler of the
// reserved one blocks nothing, and can be called by Nexus's; any other there is a second copy of Nexus's.
bool is_in_use(int signal) {
  const KernelAction action = action_of(signal);
  if (signal == kReservedSignal) return action.has_handler() && action.mask != 0;
  return action.has_handler() || (callers_signal_mask & sys::signal_bit(signal)) != 0;
}

// The kernel drops an ordinary signal while another of its number is pending, so Nexus cannot share one with the
// program. Real-time signals queue, and can be shared if need be.
int choose_signal(int wanted) {
  // Valgrind, qemu and the JVM keep the highest ones for themselves.
  constexpr int kFirstSpare = 60;
  if (wire::is_programs_real_time(wanted) || !is_in_use(wanted)) return wanted;
  if (!is_in_use(kReservedSignal)) return kReservedSignal;
  for (int spare = kFirstSpare; spare >= SIGRTMIN; --spare) {
    if (!is_in_use(spare)) return spare;
  }
  return kFirstSpare;
}

// Puts Nexus's handler in front of whatever the signal has. Signals must be blocked.
void put_handler_in_front() {
  const Locked locked(signals->action_lock);
  KernelAction action = own_action;
  action.mask = ~sys::ignored_signals.load();
  KernelAction replaced{};
  sys::call(SYS_rt_sigaction, sampling_signal(), &action, &replaced, 8);
  if (replaced.handler != action.handler) program.host_action = replaced;
}

// A child of vfork has actions of its own.
bool takes_signals_here() { return signals->are_taken.load() && process().is_callers(); }

// A signal that is blocked is queued even if it is ignored, and then wakes another thread from its wait.
void block_all_but(uint64_t ignored, uint64_t changed) {
  if (!program.sees_action_changes) return;
  changed &= ~sys::signal_bit(sampling_signal());
  const uint64_t before = sys::ignored_signals.fetch_and(ignored | ~changed);
  sys::ignored_signals.fetch_or(ignored & changed);
  // A signal that was chosen with `signal=` is the program's once that takes it.
  if (((before ^ ignored) & changed) != 0 && action_of(sampling_signal()).handler == own_action.handler) {
    const sys::BlockedSignals blocked;
    put_handler_in_front();
  }
}

uint64_t bit_if_ignored(int signal) {
  return is_ignored(signal, action_of(signal)) ? sys::signal_bit(signal) : 0;
}

}  // namespace

void install_handler() {
  if (program.handler_installed) return;
  program.setup.signal = static_cast<uint32_t>(choose_signal(sampling_signal()));
  const KernelAction host = action_of(sampling_signal());
  // The program's choice stands for a signal that it shares.
  const bool restarts =
      sampling_signal() == kReservedSignal || !host.has_handler() || (host.flags & SA_RESTART) != 0;
  own_action = with_restorer_of_libc();
  own_action.flags |= SA_SIGINFO | SA_ONSTACK | (restarts ? SA_RESTART : 0);
  put_handler_in_front();
  stand_in_for_default_io();
  program.handler_installed = true;
  shield_all_handlers();
}

void take_signals() {
  if (signals->are_taken.exchange(true)) return;
  uint64_t ignored = 0;
  for (int signal = 1; signal < kReservedSignal; ++signal) ignored |= bit_if_ignored(signal);
  block_all_but(ignored, ~uint64_t{0});
  shared().setup.signal = program.setup.signal;
  shared().demand.takes_signals.store(1);
}

void before_action_change(int signal) {
  const bool is_valid = signal > 0 && signal < kReservedSignal;
  if (is_valid && (sys::ignored_signals.load() & sys::signal_bit(signal)) != 0 && takes_signals_here())
    block_all_but(0, sys::signal_bit(signal));
}

void after_action_change(int signal) {
  reconsider_alternate_stack(signal);
  if (!program.handler_installed.load() || signal <= 0 || signal > sys::kLastSignal) return;
  shield_handler(signal);
  if (signal == SIGIO) stand_in_for_default_io();
  const uint64_t ignored = signal < kReservedSignal ? bit_if_ignored(signal) : 0;
  if (ignored != 0 && takes_signals_here()) block_all_but(ignored, ignored);
}

bool is_stand_in(void (*handler)(int)) {
  return reinterpret_cast<uint64_t>(handler) == reinterpret_cast<uint64_t>(on_io_signal);
}

void retake_reserved_signal() {
  if (!program.handler_installed.load() || sampling_signal() != kReservedSignal ||
      action_of(kReservedSignal).handler == own_action.handler) {
    return;
  }
  const sys::BlockedSignals blocked;
  put_handler_in_front();
  // A timer whose signal went to glibc has not been set again.
  signal_all_threads();
}

// A child that resets every signal before it execs would die of the next sample.
bool change_reserved_action(const KernelAction* next, KernelAction* old) {
  if (!program.handler_installed.load() || sampling_signal() != kReservedSignal ||
      action_of(kReservedSignal).handler != own_action.handler) {
    return false;
  }
  const sys::BlockedSignals blocked;
  const Locked locked(signals->action_lock);
  const KernelAction before = program.host_action;
  if (next != nullptr && takes_signals_here()) program.host_action = *next;
  if (old != nullptr) *old = before;
  return true;
}

}  // namespace nexus::probe
