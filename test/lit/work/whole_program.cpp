// `nexus run --count` counts all threads and processes, and tells how much time lay in code that does not count.
// RUN: export CXX=$(command -v clang++) && clang -O2 -c -DUNCOUNTED -x c++ %s -o uncounted.o
// RUN: nexus run --count -o whole.pb %{includes} %s uncounted.o 2>&1 > truth | FileCheck %s
// CHECK: Uncounted: {{[0-9.]+}}% of the CPU time (whole_program {{[0-9.]+}}%
// CHECK: Work:
// CHECK: burn
// RUN: %{judge} whole.pb
// EXPECT: stat("calls") == 2 and near(total("work", "burn"), 10 * total("work", "burn < in_main"), 0.05)
// EXPECT: near(total("work", "in_child"), 2 * total("work", "in_main"), 0.05)
// EXPECT: near(total("work", "never_joined"), 4 * total("work", "in_main"), 0.05)
// EXPECT: near(stat("work"), total("work"), 0.01) and total("work", "not_counted") == 0
// RUN: nexus top --json whole.pb | %{python} -c 'import json, sys; assert 0.4 < json.load(sys.stdin)["uncounted"] < 1'
// RUN: nexus diff whole.pb whole.pb | grep -E 'Uncounted code took [0-9.]+% of the CPU time in the base'
// RUN: nexus diff --json whole.pb whole.pb | grep -E '"uncounted": ?\{'
// RUN: nexus top --to 10s whole.pb 2>&1 | grep 'work has no times, and is left out of a range'
#include <sys/wait.h>
#include <unistd.h>

void not_counted();

#ifdef UNCOUNTED
#include <ctime>

void not_counted() {
  while (std::clock() < CLOCKS_PER_SEC * 3 / 10) {
    for (volatile int i = 0; i < 100'000;) i = i + 1;
  }
}
#else
#include <semaphore.h>

#include <thread>

volatile unsigned sink;
sem_t is_done;

[[gnu::noinline]] void burn(int units) {
  for (int i = 0; i < units * 10'000'000; ++i) sink = i;
}

[[gnu::noinline]] void in_main() {
  burn(1);
  sink = 0;
}
[[gnu::noinline]] void in_child() {
  burn(2);
  sink = 0;
}
[[gnu::noinline]] void joined() { burn(3); }
[[gnu::noinline]] void never_joined() {
  burn(4);
  sem_post(&is_done);
  pause();
}

int main() {
  in_main();
  if (fork() == 0) return in_child(), 0;
  wait(nullptr);
  sem_init(&is_done, 0, 0);
  std::thread(joined).join();
  std::thread(never_joined).detach();
  sem_wait(&is_done);
  not_counted();
}
#endif
