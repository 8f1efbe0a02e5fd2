// Under Docker's filter and gVisor's the profile is whole, and a trace shares stdout with the program and its forked child.
// RUN: %{cxx} -O2 %s %{link} && clang++ %S/Inputs/sandbox.cpp -o sandbox
// DEFINE: %{check} = sed 's/^\[[^]]*\] *//' | FileCheck %s --match-full-lines --implicit-check-not=event
// RUN: export NEXUS_OPTIONS='quiet trace_file=/dev/stdout'
// RUN: %{await} ./sandbox docker ./a.out > log && cat log | %{check}
// RUN: %{python} %S/Inputs/through_a_socket.py ./sandbox docker ./a.out | %{check}
// RUN: %{await} ./sandbox gvisor ./a.out > log && cat log | %{check}
// RUN: mkdir logs && ln -s /dev/stdout out && ln -s ../out logs/trace
// RUN: NEXUS_OPTIONS='quiet trace_file=logs/trace' %{await} ./sandbox docker ./a.out > log && cat log | %{check}
// CHECK:      first
// CHECK-NEXT: enter event
// CHECK-NEXT: exit event
// CHECK-NEXT: between
// CHECK-NEXT: enter event
// CHECK-NEXT: exit event
// CHECK-NEXT: last
//
// RUN: for kind in docker gvisor; do ./sandbox $kind ./a.out profile > truth && %{judge} work.pb || exit; done
// EXPECT: stat("calls") == 1 and near(ms(), wall, 0.1) and ms("nap < work < main") > 0.8 * slept
// EXPECT: ms("burns < work < main") > 200
#include <fcntl.h>
#include <nexus/nexus.h>
#include <sys/wait.h>

#include "truth.h"

[[nexus::trace("emit")]] OWN_FRAME void event() { spin(1); }

OWN_FRAME void burns() { burn(400); }

OWN_FRAME void nap() {
  const double start = wall_ms();
  usleep(300'000);
  tell("slept", wall_ms() - start);
}

[[nexus::profile("clock=wall")]] void work() {
  const double start = wall_ms();
  burns();
  nap();
  tell("wall", wall_ms() - start);
}

int main(int argc, char** /*argv*/) {
  if (argc > 1) {
    // Neither the collector nor the watcher keeps the program's descriptors.
    int ends[2];
    REQUIRE(pipe2(ends, O_NONBLOCK) == 0 && dup2(ends[1], 100) == 100 && close(ends[1]) == 0);
    work();
    char byte = 0;
    REQUIRE(close(100) == 0 && read(ends[0], &byte, 1) == 0);
    return 0;
  }
  dprintf(1, "first\n");
  event();
  nexus::flush();
  dprintf(1, "between\n");
  if (fork() == 0) {
    event();
    return 0;
  }
  wait(nullptr);
  dprintf(1, "last\n");
}
