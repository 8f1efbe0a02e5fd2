// Nexus's spare signal ends a process by default, so a child that may be about to exec must not get it.
// RUN: %{cxx} -O2 %s %{link} && ./a.out && nexus run --whole -o whole.pb ./a.out
#include <sys/wait.h>

#include <csignal>

#include "truth.h"

[[nexus::profile]] void spawn() {
  if (fork() == 0) {
    for (int number = 1; number < NSIG; ++number) signal(number, SIG_DFL);
    burn(60);
    _exit(0);
  }
  int status = 1;
  REQUIRE(wait(&status) > 0 && status == 0);
}

int main() {
  signal(SIGURG, [](int) {});
  spawn();
}
