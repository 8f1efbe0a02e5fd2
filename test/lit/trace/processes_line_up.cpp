// In a timeline each call lies where the boot clock had it, so a child's lies inside its parent's wait for it.
// RUN: %{cxx} -O2 %s %{link} -o app
// RUN: for ending in json pftrace; do \
// RUN:   NEXUS_OPTIONS=trace_file=t.$ending ./app > truth && %{check_trace} --events t.$ending > parent && \
// RUN:   %{check_trace} --events t.*.$ending > child && %{python} %S/Inputs/line_up.py || exit; \
// RUN:   cat t*.$ending | nexus top - | FileCheck %s || exit; \
// RUN: done
// CHECK-DAG: {{^ +}}1 {{.*}} wait_for_child
// CHECK-DAG: {{^ +}}2 {{.*}} tell_time

#include <sys/wait.h>

#include "truth.h"

[[nexus::trace]] void tell_time(const char* who) { tell(who, clock_ms(CLOCK_BOOTTIME)); }

[[nexus::trace]] void wait_for_child(int go) {
  REQUIRE(write(go, "", 1) == 1);
  wait(nullptr);
}

int main() {
  tell_time("parent");
  usleep(100'000);
  int ends[2];
  REQUIRE(pipe(ends) == 0);
  if (fork() == 0) {
    char byte = 0;
    REQUIRE(read(ends[0], &byte, 1) == 1);
    tell_time("child");
    return 0;
  }
  wait_for_child(ends[1]);
}
