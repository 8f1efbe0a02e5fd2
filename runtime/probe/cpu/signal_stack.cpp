#include "probe/cpu/signal_stack.h"

#include <algorithm>
#include <utility>

#include "probe/core/thread.h"
#include "probe/cpu/actions.h"

namespace nexus::probe {
namespace {

// The kernel's signal frame and a sample do not fit into less.
constexpr size_t kSmallestUsable = size_t{7} << 10;
// From this size on, a stack has room for a sample on top of one of the program's handlers.
constexpr size_t kRoomy = size_t{32} << 10;

constinit std::atomic<SignalStack*> spare_stacks[16];

NEXUS_THREAD_LOCAL SignalStack* own_stack = nullptr;
NEXUS_THREAD_LOCAL bool has_released_stack = false;
// What the program has set and Nexus's stack stands in for. It is disabled if its size is 0.
NEXUS_THREAD_LOCAL stack_t hidden_stack = {};

char* bottom_of(SignalStack& stack) { return reinterpret_cast<char*>(&stack + 1) - stack.size; }
uintptr_t mark_of(const SignalStack& stack) { return reinterpret_cast<uintptr_t>(&stack) ^ wire::kMagic; }

stack_t extent_of(SignalStack& stack) { return {bottom_of(stack), 0, stack.size - sizeof stack}; }

// A sanitizer unmaps whichever alternate stack a thread has as it ends.
bool is_intact(const SignalStack& stack) {
  return sys::is_readable(reinterpret_cast<uint64_t>(&stack)) && stack.mark == mark_of(stack);
}

bool is_own(const stack_t& stack) {
  return own_stack != nullptr &&
         static_cast<void*>(static_cast<char*>(stack.ss_sp) + stack.ss_size) == own_stack;
}

// Some coroutine libraries start a coroutine by running a handler of SIGUSR1 or SIGUSR2 on its stack.
bool makes_stacks_by(int signal) {
  return (signal == SIGUSR1 || signal == SIGUSR2) && (action_of(signal).flags & SA_ONSTACK) != 0;
}

// Whether the program's stack must stay in use. A static array cannot be freed, so the main thread may keep one.
bool must_stay(const stack_t& stack) {
  const bool is_mains_for_good =
      is_lasting_address(reinterpret_cast<uint64_t>(stack.ss_sp)) && sys::thread_id() == sys::process_id();
  return is_mains_for_good || stack.ss_flags != 0 || makes_stacks_by(SIGUSR1) || makes_stacks_by(SIGUSR2);
}

// Returns whether samples can run on the stack.
bool accept(const stack_t& stack) {
  if ((stack.ss_flags & SS_DISABLE) != 0 || stack.ss_size < kSmallestUsable) return false;
  if (stack.ss_size < kRoomy) keep_samples_out_of_handlers();
  return true;
}

void stand_in_for(const stack_t& replaced, ucontext_t* context) {
  if (own_stack != nullptr && !is_intact(*own_stack)) own_stack = nullptr;
  if (own_stack != nullptr && own_stack->size < replaced.ss_size + (2 * program.page_size))
    give_back(*std::exchange(own_stack, nullptr));
  if (own_stack == nullptr && !has_released_stack && ask_for_thread_end())
    own_stack = take_signal_stack(replaced.ss_size + (2 * program.page_size));
  if (own_stack == nullptr) return;
  const stack_t own = extent_of(*own_stack);
  if (sys::call(SYS_sigaltstack, &own, 0) != 0) return;
  hidden_stack = (replaced.ss_flags & SS_DISABLE) != 0 ? stack_t{} : replaced;
  if (context != nullptr) context->uc_stack = own;
}

}  // namespace

SignalStack* take_signal_stack(size_t least_size) {
  const size_t size =
      std::max(program.signal_stack_size, (least_size + program.page_size - 1) & -program.page_size);
  for (std::atomic<SignalStack*>& spare : spare_stacks) {
    if (size != program.signal_stack_size || spare.load(std::memory_order_relaxed) == nullptr) continue;
    if (SignalStack* stack = spare.exchange(nullptr)) return stack;
  }
  auto* const bottom = static_cast<char*>(sys::map(size));
  if (bottom == nullptr) return nullptr;
  sys::call(SYS_madvise, bottom, program.page_size, sys::kInstallGuard);
  auto* const stack = reinterpret_cast<SignalStack*>(bottom + size) - 1;
  stack->size = size;
  stack->mark = mark_of(*stack);
  return stack;
}

void give_back(SignalStack& stack) {
  for (std::atomic<SignalStack*>& spare : spare_stacks) {
    SignalStack* none = nullptr;
    if (stack.size == program.signal_stack_size && spare.compare_exchange_strong(none, &stack)) return;
  }
  sys::call(SYS_munmap, bottom_of(stack), stack.size);
}

void adopt_signal_stack(SignalStack& stack) {
  if (own_stack != nullptr || !ask_for_thread_end()) return give_back(stack);
  own_stack = &stack;
  ensure_signal_stack();
}

void ensure_signal_stack(ucontext_t* context) {
  const stack_t stack = context != nullptr ? context->uc_stack : sys::alternate_stack();
  if (!accept(stack)) stand_in_for(stack, context);
}

void run_on_signal_stack(void (*function)(void*), void* argument) {
  const stack_t stack = sys::alternate_stack();
  // Valgrind would take the jump to a stack nearby for a large frame.
  if (stack.ss_flags != 0 || stack.ss_size < kSmallestUsable || program.setup.under_valgrind != 0)
    return function(argument);
  cpu::call_on_stack(function, argument,
                     (reinterpret_cast<uint64_t>(stack.ss_sp) + stack.ss_size) & ~uint64_t{15});
}

void release_signal_stack() {
  has_released_stack = true;
  if (own_stack == nullptr) return;
  const stack_t disabled{nullptr, SS_DISABLE, 0};
  // That fails for a thread that ends inside a handler, and the stack is then left to it.
  const bool is_free = !is_own(sys::alternate_stack()) || sys::call(SYS_sigaltstack, &disabled, 0) == 0;
  SignalStack& stack = *std::exchange(own_stack, nullptr);
  if (is_free && is_intact(stack)) give_back(stack);
}

long change_alternate_stack(const stack_t* next, stack_t* old) {
  const sys::BlockedSignals blocked;
  const stack_t before = sys::alternate_stack();
  const stack_t hidden = hidden_stack.ss_size != 0 ? hidden_stack : stack_t{nullptr, SS_DISABLE, 0};
  // A handler's change would be undone by its return, and the kernel refuses one on the stack that is in use.
  const bool runs_on_own = is_own(before) && (before.ss_flags & SS_ONSTACK) != 0;
  if (const long result = sys::call(SYS_sigaltstack, runs_on_own ? nullptr : next, old); result != 0)
    return result;
  if (old != nullptr && is_own(before)) *old = hidden;
  if (old != nullptr && runs_on_own && hidden.ss_size != 0) old->ss_flags |= SS_ONSTACK;
  const stack_t after = sys::alternate_stack();
  if (next == nullptr || is_own(after)) return 0;
  if (!must_stay(after)) stand_in_for(after, nullptr);
  if (!accept(sys::alternate_stack()) && own_stack != nullptr) stand_in_for(after, nullptr);
  return 0;
}

void reconsider_alternate_stack(int signal) {
  if (hidden_stack.ss_size < kSmallestUsable || !makes_stacks_by(signal)) return;
  const sys::BlockedSignals blocked;
  if (is_own(sys::alternate_stack()) && sys::call(SYS_sigaltstack, &hidden_stack, 0) == 0)
    accept(hidden_stack);
}

}  // namespace nexus::probe
