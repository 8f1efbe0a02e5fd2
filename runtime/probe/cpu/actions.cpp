#include "probe/cpu/actions.h"

#include "probe/core/program.h"

namespace nexus::probe {

NEXUS_PER_PROCESS PerProcess<Signals> signals;

namespace {

constinit std::atomic<bool> has_small_stack = false;

}  // namespace

void replace_action(int signal, const KernelAction& expected, const KernelAction& action) {
  KernelAction replaced{};
  if (sys::call(SYS_rt_sigaction, signal, &action, &replaced, 8) == 0 && replaced != expected)
    sys::call(SYS_rt_sigaction, signal, &replaced, 0, 8);
}

bool is_ignored(int signal, const KernelAction& action) {
  const bool by_default = signal == SIGURG || signal == SIGWINCH || signal == SIGCHLD || signal == SIGCONT;
  return !action.has_handler() && (by_default || action.handler != 0);
}

void raise_by_default(int signal) {
  const KernelAction by_default{};
  sys::call(SYS_rt_sigaction, signal, &by_default, 0, 8);
  sys::call(SYS_tgkill, sys::process_id(), sys::thread_id(), signal);
}

void shield_handler(int signal) {
  if (!has_small_stack.load() || !program.handler_installed.load()) return;
  const KernelAction action = action_of(signal);
  KernelAction shielded = action;
  shielded.mask |= sys::signal_bit(static_cast<int>(program.setup.signal));
  // With SA_NODEFER a handler may well jump out and count on an unchanged mask.
  if (action.has_handler() && (action.flags & (SA_ONSTACK | SA_NODEFER)) == SA_ONSTACK && shielded != action)
    replace_action(signal, action, shielded);
}

void shield_all_handlers() {
  for (int signal = 1; signal <= sys::kLastSignal; ++signal) shield_handler(signal);
}

void lift_shield() {
  const uint64_t signal = sys::signal_bit(wire::kReservedSignal);
  if (!has_small_stack.load() || !program.handler_installed.load() ||
      program.setup.signal != wire::kReservedSignal)
    return;
  // The thread may still be on the small stack, so the waiting signals are thrown away.
  const timespec at_once{};
  while (sys::call(SYS_rt_sigtimedwait, &signal, 0, &at_once, 8) > 0) {
  }
  sys::call(SYS_rt_sigprocmask, SIG_UNBLOCK, &signal, 0, 8);
}

void keep_samples_out_of_handlers() {
  if (!has_small_stack.load(std::memory_order_relaxed) && !has_small_stack.exchange(true))
    shield_all_handlers();
}

}  // namespace nexus::probe
