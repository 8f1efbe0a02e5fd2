// However a fiber's stack begins, a walk that gets there is whole.
// REQUIRES: x86_64, boost-context
// RUN: %{cxx} -O2 %s %{link} -lboost_context && ./a.out && %{judge} task.pb
// EXPECT: all(ms("task < " + name) > 20 for name in ["in_boost", "after_null", "after_function", "called"])
// EXPECT: ms("[incomplete]") == 0 and ms("task", "main") == 0
// EXPECT: ms("in_boost", "make_fcontext") > 20 and ms("after_function < finish") > 20 and ms("called < trampoline") > 20
#include <boost/context/detail/fcontext.hpp>
#include <csetjmp>

#include "truth.h"

alignas(16) char stack[65536];
jmp_buf back;

[[nexus::profile]] OWN_FRAME void task() { burn(40); }

#define FIBER(name, ...)                        \
  extern "C" OWN_FRAME void name(__VA_ARGS__) { \
    task();                                     \
    longjmp(back, 1);                           \
  }
FIBER(in_boost, boost::context::detail::transfer_t)
FIBER(after_null)
FIBER(after_function)
FIBER(called)
extern "C" OWN_FRAME void finish() { abort(); }

extern "C" void switch_to(void (*function)(), void (*return_address)(), char* top);
extern "C" void trampoline();
asm(R"(
  .text
switch_to:
  mov %rdx, %rsp
  push %rsi
  jmp *%rdi
trampoline:
  pop %rax
  call called
  ud2
)");

int main() {
  namespace context = boost::context::detail;
  char* const top = stack + sizeof stack;
  if (setjmp(back) == 0) context::jump_fcontext(context::make_fcontext(top, sizeof stack, in_boost), nullptr);
  if (setjmp(back) == 0) switch_to(after_null, nullptr, top);
  if (setjmp(back) == 0) switch_to(after_function, finish, top);
  if (setjmp(back) == 0) switch_to(trampoline, nullptr, top);
}
