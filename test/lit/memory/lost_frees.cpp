// While the collector does not answer, the program runs on. Frees that it never hears of do not show as a leak.
// RUN: %{cxx} -O2 %s %{link} && ./a.out 2> stderr && %{judge} work.pb && FileCheck %s --input-file stderr
// CHECK: has not answered for 5 seconds
// CHECK: work.pb: {{.*}} more may be in use: frees were lost
// EXPECT: total("inuse_space") == total("inuse_space", "^afterwards") == 77
// EXPECT: total("alloc_objects", "^before") == 70000 and stat("allocs") == 70002 and stat("lost") >= 1
#include <nexus/abi.h>

#include <csignal>

#include "Inputs/keep.h"
#include "collector.h"

void* blocks[70'000];

OWN_FRAME void before() {
  for (void*& block : blocks) block = keep(malloc(8));
}
OWN_FRAME void afterwards() { blocks[0] = keep(malloc(77)); }

[[nexus::profile("memory=all", "threads=caller")]] void work(void (*step)()) { step(); }

int main() {
  work(before);
  const pid_t collector = collector_pid();
  REQUIRE(nexus_flush() == 1 && kill(collector, SIGSTOP) == 0);
  for (void* block : blocks) free(block);
  work([] { free(keep(malloc(5))); });
  REQUIRE(kill(collector, SIGCONT) == 0);
  while (nexus_flush() == 0) usleep(10'000);
  work(afterwards);
}
