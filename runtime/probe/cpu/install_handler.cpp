#include "probe/cpu/install_handler.h"

#include "probe/core/lock.h"
#include "probe/core/process.h"
#include "probe/core/system.h"
#include "probe/cpu/handler.h"

// glibc's other name for sigaction. ThreadSanitizer does not intercept it, and so does not delay the signal.
extern "C" int plain_sigaction(int, const struct sigaction*, struct sigaction*) __asm__("__sigaction");

namespace nexus::probe {
namespace {

// As the kernel declares it on both architectures.
struct KernelAction {
  uint64_t handler;
  uint64_t flags;
  uint64_t restorer;
  uint64_t mask;

  bool operator==(const KernelAction&) const = default;
};

// A sample inside one of the program's handlers would put a second signal frame on its alternate stack.
void keep_off_small_alternate_stack(int sampling_signal) {
  constexpr size_t kRoomy = 32768;
  stack_t stack{};
  if (sys::call(SYS_sigaltstack, 0, &stack) != 0 || (stack.ss_flags & SS_DISABLE) != 0 ||
      stack.ss_size >= kRoomy)
    return;
  for (int signal = 1; signal <= 64; ++signal) {
    KernelAction action{};
    // With SA_NODEFER a handler may well jump out and count on an unchanged mask.
    if (sys::call(SYS_rt_sigaction, signal, 0, &action, 8) != 0 ||
        (action.flags & (SA_ONSTACK | SA_NODEFER)) != SA_ONSTACK) {
      continue;
    }
    KernelAction guarded = action;
    guarded.mask |= sys::signal_bit(sampling_signal);
    KernelAction replaced{};
    // Another thread may have installed a handler just now.
    if (sys::call(SYS_rt_sigaction, signal, &guarded, &replaced, 8) == 0 && replaced != action)
      sys::call(SYS_rt_sigaction, signal, &replaced, 0, 8);
  }
}

struct sigaction action_of(int signal) {
  struct sigaction action{};
  plain_sigaction(signal, nullptr, &action);
  return action;
}

bool has_handler(const struct sigaction& action) {
  return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
}

// A signal that is blocked on its own is one that the program takes with sigwait or a signalfd.
bool is_in_use(int signal) {
  return has_handler(action_of(signal)) || (callers_signal_mask & sys::signal_bit(signal)) != 0;
}

// The kernel drops an ordinary signal while another of its number is pending, so Nexus cannot share one with the
// program. Real-time signals queue, and can be shared if need be.
int choose_signal(int wanted) {
  // Valgrind, qemu and the JVM keep the highest ones for themselves.
  constexpr int kFirstSpare = 60;
  if (wire::is_real_time(wanted) || !is_in_use(wanted)) return wanted;
  for (int spare = kFirstSpare; spare >= SIGRTMIN; --spare) {
    if (!is_in_use(spare)) return spare;
  }
  // Without a handler, this is a thread that blocks everything for now.
  return has_handler(action_of(wanted)) ? kFirstSpare : wanted;
}

}  // namespace

void install_handler() {
  if (program.handler_installed) return;
  const auto wanted = static_cast<int>(program.setup.signal);
  const int signal = choose_signal(wanted);
  program.setup.signal = static_cast<uint32_t>(signal);
  program.setup.programs_signal = static_cast<uint8_t>(signal != wanted ? wanted : 0);
  program.host_action = action_of(signal);
  const bool has_host = has_handler(program.host_action);
  // Nexus's own signals never interrupt a wait, so the program's choice can stand.
  program.handler_restarts = !has_host || (program.host_action.sa_flags & SA_RESTART) != 0;
  keep_off_small_alternate_stack(signal);
  struct sigaction action{};
  action.sa_sigaction = handle_signal;
  // Go's runtime, for one, insists on its alternate stack.
  action.sa_flags = SA_SIGINFO | (program.handler_restarts ? SA_RESTART : 0) |
                    ((program.host_action.sa_flags | action_of(wanted).sa_flags) & SA_ONSTACK);
  // sigfillset would leave out the signal for cancellation, whose handler never returns.
  __builtin_memset(&action.sa_mask, 0xff, 8);
  plain_sigaction(signal, &action, nullptr);
  program.handler_installed = true;
}

void take_signals() {
  if (process().takes_signals.exchange(true)) return;
  wire::Header& header = shared();
  header.setup.signal = program.setup.signal;
  header.setup.programs_signal = program.setup.programs_signal;
  header.signal_restarts.store(static_cast<uint32_t>(program.handler_restarts));
  header.demand.takes_signals.store(1);
}

}  // namespace nexus::probe
