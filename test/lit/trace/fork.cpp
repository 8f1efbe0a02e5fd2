// A forked child writes a file of its own, and returns through calls that began in its parent.
// RUN: %{cxx} -O2 %s %{link} -o app
// RUN: for ending in log json pftrace; do \
// RUN:   child=$(NEXUS_OPTIONS=trace_file=t.$ending ./app) || exit; \
// RUN:   %{check_trace} t.$ending | FileCheck %s --check-prefix=PARENT --implicit-check-not=in_child || exit; \
// RUN:   %{check_trace} t.$child.$ending | FileCheck %s --check-prefix=CHILD -DPID=$child --implicit-check-not=in_parent || exit; \
// RUN: done
// RUN: ./app > child 2> stderr.log
// RUN: %{check_trace} stderr.log | FileCheck %s --check-prefix=STDERR -DPID=$(cat child)

// PARENT: calls=2 {{.*}} function=in_parent
// PARENT: total calls=3 open=0 threads=1

// CHILD: calls=2 {{.*}} function=in_child
// CHILD: tid=[[PID]]
// CHILD: open=0 threads=1

// STDERR: calls=2 {{.*}} function=in_child
// STDERR: calls=2 {{.*}} function=in_parent
// STDERR: tid=[[PID]]
// STDERR: open=0 threads=2
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>

[[nexus::trace]] void in_parent() {}
[[nexus::trace]] void in_child() {}

[[nexus::trace]] pid_t split() {
  in_parent();
  const pid_t child = fork();
  if (child == 0) in_child();
  return child;
}

int main() {
  const pid_t child = split();
  if (child == 0) {
    in_child();
    return 0;
  }
  int status = 1;
  waitpid(child, &status, 0);
  in_parent();
  std::printf("%d\n", child);
  return status;
}
