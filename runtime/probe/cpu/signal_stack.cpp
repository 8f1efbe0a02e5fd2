#include "probe/cpu/signal_stack.h"

#include <utility>

#include "probe/core/process.h"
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

char* bottom_of(SignalStack& stack) {
  return reinterpret_cast<char*>(&stack + 1) - program.signal_stack_size;
}
uintptr_t mark_of(const SignalStack& stack) { return reinterpret_cast<uintptr_t>(&stack) ^ wire::kMagic; }

stack_t extent_of(SignalStack& stack) {
  return {bottom_of(stack), 0, program.signal_stack_size - sizeof stack};
}

// A sanitizer unmaps whichever alternate stack a thread has as it ends.
bool is_intact(const SignalStack& stack) {
  return sys::is_readable(reinterpret_cast<uint64_t>(&stack)) && stack.mark == mark_of(stack);
}

bool is_own(const stack_t& stack) { return own_stack != nullptr && stack.ss_sp == bottom_of(*own_stack); }

// Returns whether samples can run on the stack.
bool accept(const stack_t& stack) {
  if ((stack.ss_flags & SS_DISABLE) != 0 || stack.ss_size < kSmallestUsable) return false;
  if (stack.ss_size < kRoomy) keep_samples_out_of_handlers();
  return true;
}

void stand_in_for(const stack_t& replaced, ucontext_t* context) {
  if (own_stack != nullptr && !is_intact(*own_stack)) own_stack = nullptr;
  if (own_stack == nullptr && !has_released_stack && ask_for_thread_end()) own_stack = take_signal_stack();
  if (own_stack == nullptr) return;
  const stack_t own = extent_of(*own_stack);
  if (sys::call(SYS_sigaltstack, &own, 0) != 0) return;
  hidden_stack = (replaced.ss_flags & SS_DISABLE) != 0 ? stack_t{} : replaced;
  if (context != nullptr) context->uc_stack = own;
}

}  // namespace

SignalStack* take_signal_stack() {
  for (std::atomic<SignalStack*>& spare : spare_stacks) {
    if (SignalStack* stack =
            spare.load(std::memory_order_relaxed) != nullptr ? spare.exchange(nullptr) : nullptr)
      return stack;
  }
  auto* const bottom = static_cast<char*>(sys::map(program.signal_stack_size));
  if (bottom == nullptr) return nullptr;
  sys::call(SYS_madvise, bottom, program.page_size, sys::kInstallGuard);
  auto* const stack = reinterpret_cast<SignalStack*>(bottom + program.signal_stack_size) - 1;
  stack->mark = mark_of(*stack);
  return stack;
}

void give_back(SignalStack& stack) {
  for (std::atomic<SignalStack*>& spare : spare_stacks) {
    if (SignalStack* none = nullptr; spare.compare_exchange_strong(none, &stack)) return;
  }
  sys::call(SYS_munmap, bottom_of(stack), program.signal_stack_size);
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
  if (const stack_t after = sys::alternate_stack(); !accept(after) && own_stack != nullptr)
    stand_in_for(after, nullptr);
  return 0;
}

}  // namespace nexus::probe
