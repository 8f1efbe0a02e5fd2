// Calls of one function that are open at once keep their own labels: coroutines, fibers, and a call that longjmp leaves.
// A call that is still open at the end counts too, and a child of fork counts only its own.
// RUN: %{cxx} -O2 -fplugin-arg-nexus-debug=verify %s %{link} && %{await} ./a.out
// RUN: %{python} %S/Inputs/show.py calls.pb name | FileCheck %s --match-full-lines
// CHECK:      exits name=last calls=1
// CHECK-NEXT: in_fiber name=first calls=2
// CHECK-NEXT: in_fiber name=second calls=2
// CHECK-NEXT: jumps name=left calls=1
// CHECK-NEXT: jumps name=stayed calls=2
// RUN: %{python} %S/Inputs/show.py calls.*.pb name | FileCheck %s --match-full-lines --check-prefix=CHILD
// CHILD: jumps name=child calls=1
// CHILD-NOT: {{.}}

// RUN: %{python} %S/Inputs/show.py serve.pb name status | FileCheck %s --match-full-lines --check-prefix=SERVE
// SERVE:      serve name=long calls=3
// SERVE-NEXT: serve name=short calls=3
// SERVE-NEXT: serve status=20 calls=3
// SERVE-NEXT: serve status=90 calls=3
// RUN: %{judge} serve.pb
// EXPECT: ms("[suspended]", name="long") >= 3 * 85 and ms("[suspended]", name="short") >= 3 * 18
// EXPECT: abs(ms("[suspended]", name="long") + ms("[suspended]", name="short") - ms("[suspended]")) < 1e-7
#include <nexus/nexus.h>
#include <sys/wait.h>
#include <ucontext.h>

#include <csetjmp>
#include <string>
#include <thread>

#include "event_loop.h"

EventLoop loop;
struct Task {
  // NOLINTNEXTLINE(readability-identifier-naming): the standard's name
  struct promise_type {
    Task get_return_object() { return {}; }
    EventLoop::Sleep initial_suspend() { return loop.sleep(0); }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
};

// The name is gone by the time that the body runs.
[[nexus::profile("serve.pb", "clock=wall", "label=name")]] Task serve(const std::string& name, int ms) {
  co_await loop.sleep(ms);
  nexus::label("status", ms);
}

ucontext_t outside;
ucontext_t fibers[2];
[[nexus::profile("calls.pb", "label=name")]] void in_fiber(const char* name, int fiber) {
  swapcontext(&fibers[fiber], &outside);
}
void run_fiber(int fiber) {
  for (int i = 0; i < 2; ++i) in_fiber(fiber == 0 ? "first" : "second", fiber);
}

jmp_buf back;
[[nexus::profile("calls.pb", "label=name")]] void jumps(const char* name) {
  if (name[0] == 'l') longjmp(back, 1);
}
[[nexus::profile("calls.pb", "label=name")]] void exits(const char* name) { exit(0); }

int main() {
  for (int i = 0; i < 3; ++i) serve("long", 90), serve("short", 20);
  std::thread other([] { loop.run(); });
  loop.run();
  other.join();

  static char stacks[2][1 << 16];
  for (int fiber = 0; fiber < 2; ++fiber) {
    getcontext(&fibers[fiber]);
    fibers[fiber].uc_stack = {stacks[fiber], 0, sizeof stacks[fiber]};
    fibers[fiber].uc_link = &outside;
    makecontext(&fibers[fiber], reinterpret_cast<void (*)()>(run_fiber), 1, fiber);
  }
  for (int turn = 0; turn < 6; ++turn) swapcontext(&outside, &fibers[turn % 2]);

  jumps("stayed");
  if (setjmp(back) == 0) jumps("left");
  jumps("stayed");
  if (fork() == 0) return jumps("child"), 0;
  wait(nullptr);
  exits("last");
}
