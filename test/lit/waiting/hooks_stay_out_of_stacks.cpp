// Without perf events, waits pass through hooks of Nexus's. No stack shows them.
// RUN: %{cxx} -O2 -g %s %{link} && NEXUS_OPTIONS=sampler=timer ./a.out && %{judge} waits.pb
// EXPECT: ms("syscall", "waits") > 50 and ms("*nanosleep", "waits") > 50 and ms("nexus::probe::*hooked_*") == 0
#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>

#include "truth.h"

[[nexus::profile("waits.pb", "clock=wall")]] OWN_FRAME void waits() {
  const timespec pause{0, 100'000'000};
  REQUIRE(syscall(SYS_nanosleep, &pause, nullptr) == 0);
  REQUIRE(nanosleep(&pause, nullptr) == 0);
}

int main() { waits(); }
