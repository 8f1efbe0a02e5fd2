// A forked supervisor adopts the collector of its worker. That must not go on for the supervisor, which waits for it.
// RUN: %{cxx} -O2 %s %{link} && %{await} ./a.out && %{calls} work.*.pb | grep -x '2 work'
#include <sys/prctl.h>
#include <sys/wait.h>

#include "truth.h"

[[nexus::profile]] void work() { spin(1); }

int supervise() {
  REQUIRE(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
  alarm(60);
  if (fork() == 0) return work(), 0;
  wait(nullptr);
  work();
  while (wait(nullptr) > 0) {
  }
  return 0;
}

int main() {
  if (fork() == 0) return supervise();
  int status = 0;
  wait(&status);
  REQUIRE(status == 0);
}
