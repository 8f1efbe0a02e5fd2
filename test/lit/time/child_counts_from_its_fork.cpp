// A call that ends in a child has the child's time from the fork on, also what came before the child had a collector.
// RUN: %{cxx} -O2 %s %{link}
// RUN: for sampler in auto timer; do export NEXUS_OPTIONS=sampler=$sampler; ./a.out 0 > truth && %{judge} work.[0-9]*.pb && rm *.pb || exit; done
// EXPECT: stat("calls") == 1 and near(ms(), cpu, 0.1) and near(stat("total_ns") / 1e6, elapsed, 0.1)
// RUN: NEXUS_OPTIONS=clock=wall ./a.out 300 > truth 2> said && %{judge} work.[0-9]*.pb WALL && FileCheck %s < said
// WALL: near(ms(), elapsed, 0.1)
// CHECK: % is [unsampled]: a child of fork is sampled only from its first profiled call
#include <sys/wait.h>

#include "truth.h"

[[nexus::profile]] void work(long sleep_ms) {
  const double start = wall_ms();
  if (fork() != 0) return REQUIRE(wait(nullptr) > 0);
  usleep(sleep_ms * 1000);
  burn(60);
  tell("cpu", thread_ms());
  tell("elapsed", wall_ms() - start);
}

int main(int /*argc*/, char** argv) { work(strtol(argv[1], nullptr, 10)); }
