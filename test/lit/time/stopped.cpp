// Time for which a signal has stopped the process is [stopped], where the thread was: in its own code or in a sleep.
// RUN: %{cxx} -O2 %s %{link}
// RUN: ./a.out > truth && %{judge} work.pb
// RUN: NEXUS_OPTIONS=sampler=timer ./a.out > truth && %{judge} work.pb
// EXPECT: near(ms("[stopped]"), 1200, 0.2) and near(ms("[stopped]", "computes"), 600, 0.25)
// EXPECT: near(ms("[stopped]", "sleeps"), 600, 0.25)
#include <signal.h>
#include <sys/wait.h>

#include "truth.h"

volatile sig_atomic_t phase = 0;

OWN_FRAME void computes() {
  while (phase == 0) spin(50'000);
}

OWN_FRAME void sleeps() {
  while (phase == 1) usleep(50'000);
}

[[nexus::profile("clock=wall")]] void work(int ready) {
  REQUIRE(write(ready, "", 1) == 1);
  computes();
  sleeps();
}

int main() {
  signal(SIGUSR1, [](int) { phase = phase + 1; });
  int ends[2];
  REQUIRE(pipe(ends) == 0);
  const pid_t program = getpid();
  if (fork() != 0) {
    work(ends[1]);
    return wait(nullptr) > 0 ? 0 : 1;
  }
  char byte = 0;
  REQUIRE(read(ends[0], &byte, 1) == 1);
  for (int stop = 1; stop <= 4; ++stop) {
    usleep(100'000);
    kill(program, SIGSTOP);
    usleep(300'000);
    kill(program, SIGCONT);
    usleep(50'000);
    if (stop % 2 == 0) kill(program, SIGUSR1);
  }
}
