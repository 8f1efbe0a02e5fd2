// The program that was started ends at once, and its grandchild does the work.
// RUN: g++ -O2 %{includes} %s -o server
// RUN: for sampler in auto timer; do export NEXUS_OPTIONS=sampler=$sampler; for pause in 0 700; do \
// RUN:   nexus run -o daemon.pb ./server -- $pause > truth && %{judge} daemon.pb || exit; done; done
// EXPECT: near(ms("serve < main"), cpu, 0.05)
// RUN: nexus run --wall -o daemon.pb ./server -- 300 > truth && %{judge} daemon.pb WALL
// WALL: near(ms(), elapsed, 0.15) and near(ms("rests", state="blocked"), rested, 0.15)
// One that never ends is followed for its window.
// RUN: nexus run --duration 300ms -o daemon.pb ./server -- 0 forever > truth; touch stop; %{judge} daemon.pb WINDOW
// WINDOW: 10 < ms("serve") < 330
#include "truth.h"

OWN_FRAME void serve() { tell("cpu", burn(500)); }

OWN_FRAME void rests() {
  const double start = wall_ms();
  usleep(300'000);
  tell("rested", wall_ms() - start);
}

int main(int argc, char** argv) {
  const double start = wall_ms();
  if (fork() != 0) return 0;
  setsid();
  if (fork() != 0) _exit(0);
  closefrom(3);
  usleep(strtol(argv[1], nullptr, 10) * 1000);
  do {
    serve();
  } while (argc > 2 && access("stop", F_OK) != 0 && wall_ms() - start < 60'000);
  rests();
  tell("elapsed", wall_ms() - start);
}
