// Valgrind has nothing to say about the runtime, and the profile is right.
// REQUIRES: valgrind
// RUN: %{cxx} -O1 -gdwarf-4 %s %{link}
// DEFINE: %{valgrind} = valgrind --error-exitcode=9 --leak-check=full --log-file=log.%%p
// RUN: NEXUS_OPTIONS=trace_file=trace.txt %{valgrind} ./a.out > truth && %{judge} work.pb
// RUN: cat log.* | FileCheck %s --implicit-check-not='ERROR SUMMARY' --implicit-check-not=Warning --implicit-check-not=unknown
// CHECK: ERROR SUMMARY: 0 errors
// EXPECT: ms("leaf") == ms("leaf < work < main") and near(ms("leaf"), in_leaf, 0.25) and stat("calls", "in_thread") == 60
// EXPECT: ms("[unsampled]", state="running") < 0.25 * ms(state="running")
#include <pthread.h>

#include <csetjmp>

#include "collector.h"

jmp_buf back;
pthread_barrier_t all_started;

[[nexus::trace]] OWN_FRAME void leaf() {
  char never_set[40000];
  asm volatile("" : : "r"(never_set) : "memory");
  burn(1000);
}

[[nexus::profile("work.pb", "clock=wall")]] OWN_FRAME void left() { longjmp(back, 1); }

// Together these threads need more than the first piece of shared memory.
[[nexus::profile("work.pb", "clock=wall")]] OWN_FRAME void* in_thread(void* /*argument*/) {
  pthread_barrier_wait(&all_started);
  return nullptr;
}

[[nexus::profile("work.pb", "clock=wall")]] OWN_FRAME void work() {
  if (setjmp(back) == 0) left();
  const double start = wall_ms();
  leaf();
  const double in_leaf = wall_ms() - start;
  pthread_t threads[60];
  pthread_barrier_init(&all_started, nullptr, 60);
  for (pthread_t& thread : threads) pthread_create(&thread, nullptr, in_thread, nullptr);
  for (const pthread_t thread : threads) pthread_join(thread, nullptr);
  tell("in_leaf", in_leaf);
  // Valgrind blocks signals while it runs the program, but samples from outside would show only valgrind.
  REQUIRE(!collector_has_rings());
}

int main() { work(); }
