// A handler that interrupts an event loses no call when the ring is full, or the list of open calls is about to grow.
// A forbidden reading of the CPU's counter raises the signal in the middle of the event.
// REQUIRES: x86_64
// RUN: %{cxx} -O2 %s %{link} -o app
// RUN: for limit in ring list; do \
// RUN:   NEXUS_OPTIONS=trace_file=t.pftrace ./app $limit > out 2> err || exit; \
// RUN:   %{check_trace} t.pftrace | cat out - err | FileCheck %s --implicit-check-not=dropped || exit; \
// RUN: done

// CHECK: [[#CALLS:]] calls in handlers
// CHECK: calls=[[#CALLS]] {{.*}} function=in_handler
// CHECK: open=0 threads=1
#include <sys/prctl.h>

#include <atomic>
#include <csignal>
#include <string_view>
#include <thread>

#include "Inputs/collector.h"
#include "truth.h"

std::atomic<int> calls_in_handlers = 0;

[[nexus::trace]] void first() {}
[[nexus::trace]] void in_handler() { ++calls_in_handlers; }

void handler(int /*signal*/) {
  prctl(PR_SET_TSC, PR_TSC_ENABLE);
  for (int i = 0; i < 10; ++i) in_handler();
}

// Every exit is interrupted. Exits do not ask for room, so only the handlers can wait for it.
[[nexus::trace]] void descend(int levels) {
  if (levels > 1) descend(levels - 1);
  REQUIRE(prctl(PR_SET_TSC, PR_TSC_SIGSEGV) == 0);
}

void fill_the_ring() {
  const pid_t collector = collector_writing("t.pftrace");
  kill(collector, SIGSTOP);
  const std::jthread resumer([collector] {
    sleep(1);
    kill(collector, SIGCONT);
  });
  for (int i = 0; i < 30; ++i) descend(500);
}

int main(int /*argc*/, char** argv) {
  signal(SIGSEGV, handler);
  first();
  if (std::string_view(argv[1]) == "ring") {
    fill_the_ring();
  } else {
    descend(1024);
  }
  REQUIRE(calls_in_handlers >= 10'000);
  printf("%d calls in handlers\n", calls_in_handlers.load());
}
