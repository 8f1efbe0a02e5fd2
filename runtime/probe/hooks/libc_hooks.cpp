#include "probe/hooks/libc_hooks.h"

#include <linux/seccomp.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "probe/core/program.h"
#include "probe/cpu/handler.h"
#include "probe/cpu/install_handler.h"
#include "probe/cpu/signal_stack.h"
#include "probe/hooks/locked_memory.h"
#include "probe/hooks/redirect.h"
#include "probe/hooks/seccomp.h"
#include "probe/hooks/wait_hooks.h"
#include "probe/scopes/work_sums.h"
#include "probe/system/stack_memory.h"

namespace nexus::probe {
namespace {

using Handler = void (*)(int);
using Map = void* (*)(void*, size_t, int, int, int, off_t);
using SetHandler = Handler (*)(int, Handler);

// What the hooks go on to.
struct Originals {
  CreateThread pthread_create;
  int (*pthread_cancel)(pthread_t);
  int (*sigaction)(int, const struct sigaction*, struct sigaction*);
  SetHandler signal;
  SetHandler sysv_signal;
  int (*sigaltstack)(const stack_t*, stack_t*);
  long (*syscall)(long, ...);
  int (*prctl)(int, ...);
  int (*mlockall)(int);
  int (*mprotect)(void*, size_t, int);
  int (*madvise)(void*, size_t, int);
  Map mmap;
  Map mmap64;
};

constinit Originals originals{};

// In a static program this makes the linker take static_hook.cpp out of the archive.
[[gnu::used]] constexpr auto kCreatesThreads = pthread_create;

// Returns a copy, since the stack itself may have been given back.
[[gnu::noinline]] SignalStack prepare_thread(SignalStack& stack) {
  const SignalStack start = stack;
  lineage = start.lineage;
  adopt_signal_stack(stack);
  meet_new_thread();
  return start;
}

// It ends in a jump, and so leaves no frame on the thread's stack.
void* run_thread(void* stack) {
  const SignalStack copy = prepare_thread(*static_cast<SignalStack*>(stack));
  return copy.start(copy.argument);
}

int hooked_pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*start)(void*),
                          void* argument) {
  return create_thread(originals.pthread_create, thread, attributes, start, argument);
}

int hooked_pthread_cancel(pthread_t thread) {
  const int error = originals.pthread_cancel(thread);
  retake_reserved_signal();
  return error;
}

int hooked_sigaction(int signal, const struct sigaction* next, struct sigaction* old) {
  if (next != nullptr) before_action_change(signal);
  const int result = originals.sigaction(signal, next, old);
  if (next != nullptr) after_action_change(signal);
  if (result == 0 && old != nullptr && is_stand_in(old->sa_handler)) *old = {};
  return result;
}

template <SetHandler Originals::* Function>
Handler hooked_signal(int signal, Handler handler) {
  before_action_change(signal);
  const Handler old = (originals.*Function)(signal, handler);
  after_action_change(signal);
  return is_stand_in(old) ? SIG_DFL : old;
}

int as_libc_result(long result) {
  if (result != 0) errno = static_cast<int>(-result);
  return result != 0 ? -1 : 0;
}

int hooked_sigaltstack(const stack_t* next, stack_t* old) {
  if (sys::is_forbidden(SYS_sigaltstack)) return originals.sigaltstack(next, old);
  return as_libc_result(change_alternate_stack(next, old));
}

int hooked_mlockall(int flags) {
  return sys::is_forbidden(SYS_mlockall) ? originals.mlockall(flags)
                                         : as_libc_result(lock_programs_memory(flags));
}

void note_prctl(long option, long mode, long filter) {
  if (option == PR_SET_SECCOMP && mode == SECCOMP_MODE_STRICT) obey_strict_mode();
  if (option == PR_SET_SECCOMP && mode == SECCOMP_MODE_FILTER)
    obey_filter(reinterpret_cast<const sock_fprog*>(filter));
}

int hooked_prctl(int option, long a, long b, long c, long d) {
  note_prctl(option, a, b);
  return originals.prctl(option, a, b, c, d);
}

// libseccomp asks what the kernel can do with arguments that it must refuse.
void note_seccomp(uint32_t operation, uint32_t flags, long filter) {
  if (operation == SECCOMP_SET_MODE_STRICT && flags == 0 && filter == 0) obey_strict_mode();
  if (operation == SECCOMP_SET_MODE_FILTER) obey_filter(reinterpret_cast<const sock_fprog*>(filter));
}

void note_guard(bool is_guard) {
  if (is_guard && !stacks_may_have_guards.load(std::memory_order_relaxed)) stacks_may_have_guards.store(true);
}

int hooked_mprotect(void* start, size_t size, int access) {
  note_guard((access & PROT_READ) == 0);
  return originals.mprotect(start, size, access);
}

int hooked_madvise(void* start, size_t size, int advice) {
  note_guard(advice == sys::kInstallGuard);
  return originals.madvise(start, size, advice);
}

template <Map Originals::* Function>
void* hooked_mmap(void* start, size_t size, int access, int flags, int file, off_t offset) {
  note_guard((flags & MAP_FIXED) != 0 && (access & PROT_READ) == 0);
  return (originals.*Function)(start, size, access, flags, file, offset);
}

[[gnu::noinline]] long raw_sigaction(long signal, long next, long old, long mask_size) {
  const auto number = static_cast<int>(signal);
  if (number == wire::kReservedSignal && mask_size == sizeof(uint64_t) &&
      change_reserved_action(reinterpret_cast<const KernelAction*>(next),
                             reinterpret_cast<KernelAction*>(old))) {
    return 0;
  }
  if (next != 0) before_action_change(number);
  const long result = originals.syscall(SYS_rt_sigaction, signal, next, old, mask_size);
  if (next != 0) after_action_change(number);
  return result;
}

// The collector leaves frames of this name out of stacks.
long hooked_syscall(long number, long a, long b, long c, long d, long e, long f) {
  if (number == SYS_rt_sigaction) [[unlikely]]
    return raw_sigaction(a, b, c, d);
  if (number == SYS_seccomp) [[unlikely]]
    note_seccomp(static_cast<uint32_t>(a), static_cast<uint32_t>(b), c);
  if (number == SYS_prctl) [[unlikely]]
    note_prctl(static_cast<int>(a), b, c);
  return call_behind_gate(originals.syscall, number, a, b, c, d, e, f);
}

}  // namespace

int create_thread(CreateThread create, pthread_t* thread, const pthread_attr_t* attributes,
                  void* (*start)(void*), void* argument) {
  SignalStack* const stack = program.has_thread_key ? take_signal_stack() : nullptr;
  if (stack == nullptr) return create(thread, attributes, start, argument);
  // The new thread may be the one that makes the first call, and the caller is then sampled too.
  ensure_signal_stack();
  stack->start = start;
  stack->argument = argument;
  stack->lineage = lineage.next_child();
  const int error = create(thread, attributes, run_thread, stack);
  if (error != 0) give_back(*stack);
  return error;
}

void hook_libc() {
  std::array redirections = {
      redirection("pthread_create", originals.pthread_create, hooked_pthread_create),
      redirection("pthread_cancel", originals.pthread_cancel, hooked_pthread_cancel),
      redirection("sigaction", originals.sigaction, hooked_sigaction),
      redirection("signal", originals.signal, hooked_signal<&Originals::signal>),
      redirection("__sysv_signal", originals.sysv_signal, hooked_signal<&Originals::sysv_signal>),
      redirection("sigaltstack", originals.sigaltstack, hooked_sigaltstack),
      redirection("syscall", originals.syscall, hooked_syscall),
      redirection("prctl", originals.prctl, hooked_prctl),
      redirection("mlockall", originals.mlockall, hooked_mlockall),
      redirection("mprotect", originals.mprotect, hooked_mprotect),
      redirection("madvise", originals.madvise, hooked_madvise),
      redirection("mmap", originals.mmap, hooked_mmap<&Originals::mmap>),
      redirection("mmap64", originals.mmap64, hooked_mmap<&Originals::mmap64>)};
  program.sees_action_changes = redirect_functions(redirections);
  // A program that loads the runtime later may have made its guard pages already.
  note_guard(!program.sees_action_changes || !is_lasting_address(reinterpret_cast<uint64_t>(&originals)));
  hook_waits();
}

}  // namespace nexus::probe
