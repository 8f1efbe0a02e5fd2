// A traced signal handler may interrupt any instruction of another event, on the thread's stack or an alternate one.
// The trace stays well nested and the interrupted calls all arrive, as does every handler.
// RUN: %{cxx} -O2 %s %{link} -o app
// RUN: for stack in same alternate; do \
// RUN:   ./app $stack 20000 > out 2> stderr.log || exit; \
// RUN:   %{check_trace} stderr.log | cat out - | FileCheck %s || exit; \
// RUN:   for file in t.log t.pftrace; do \
// RUN:     NEXUS_OPTIONS=trace_file=$file ./app $stack 300000 > out || exit; \
// RUN:     %{check_trace} $file | cat out - | FileCheck %s || exit; \
// RUN:   done; \
// RUN: done

// CHECK: [[#SIGNALS:]] signals in [[#CALLS:]] calls
// CHECK: calls=[[#SIGNALS]] {{.*}} function=handler
// CHECK: calls=[[#SIGNALS]] {{.*}} function=in_handler
// CHECK: calls=[[#CALLS]] {{.*}} function=interrupted
// CHECK: open=0 threads=1 max_depth=4
#include <sys/time.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <string>

std::atomic<int> signals = 0;

[[nexus::trace]] void in_handler() { ++signals; }
[[nexus::trace]] void handler(int /*signal*/) { in_handler(); }
[[nexus::trace, gnu::noinline]] void interrupted() {}

void fire_every(suseconds_t microseconds) {
  const itimerval timer{{0, microseconds}, {0, microseconds}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

[[nexus::trace, gnu::noinline]] int run(int least_calls) {
  fire_every(100);
  int calls = 0;
  for (; calls < least_calls || signals < 200; ++calls) interrupted();
  fire_every(0);
  return calls;
}

int main(int /*argc*/, char** argv) {
  // Above the frames that it interrupts, where it could be taken for a jump out of them.
  char alternate[65536];
  const stack_t stack{.ss_sp = alternate, .ss_flags = 0, .ss_size = sizeof alternate};
  sigaltstack(&stack, nullptr);
  struct sigaction action = {};
  action.sa_handler = handler;
  action.sa_flags = std::string(argv[1]) == "alternate" ? SA_ONSTACK : 0;
  sigaction(SIGALRM, &action, nullptr);
  const int calls = run(std::stoi(argv[2]));
  std::printf("%d signals in %d calls\n", signals.load(), calls);
}
