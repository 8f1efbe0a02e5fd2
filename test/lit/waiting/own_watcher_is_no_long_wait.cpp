// On a single core the watcher finds every running thread off the CPU, since it has just taken its place.
// RUN: %{cxx} -O2 %s %{link} && ./a.out again > truth && %{judge} serve.pb
// EXPECT: near(ms(), elapsed, 0.15)
// The same holds when a brief call comes between the long one and the sleep.
// RUN: %{judge} uneven.pb UNEVEN
// UNEVEN: near(ms(), uneven, 0.15)
#include <sched.h>

#include <cstdint>

#include "truth.h"

double elapsed_ms = 0;
double uneven_ms = 0;

double work(double ms) {
  const double start = wall_ms();
  while (wall_ms() - start < ms) spin(500);
  return wall_ms() - start;
}

[[nexus::profile("clock=wall")]] void serve() { elapsed_ms += work(0.7); }
[[nexus::profile("clock=wall")]] void uneven(double ms) { uneven_ms += work(ms); }

// Newer kernels let a waking thread take the core at once only if its own slices are shorter.
void ask_for_long_slices() {
  const struct {
    uint32_t size = 48;
    uint32_t unset[5] = {};
    uint64_t runtime_ns = 6'000'000;
    uint64_t deadline_and_period[2] = {};
  } attributes;
  syscall(SYS_sched_setattr, 0, &attributes, 0);
}

int main(int argc, char** argv) {
  // The watcher may use the cores that the program had at its start.
  if (argc > 1) {
    cpu_set_t one{};
    CPU_SET(static_cast<size_t>(sched_getcpu()), &one);
    REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
    return execl(argv[0], argv[0], nullptr);
  }
  serve();
  ask_for_long_slices();
  for (int i = 0; i < 1000; ++i) {
    serve();
    usleep(3000);
  }
  tell("elapsed", elapsed_ms);
  for (int i = 0; i < 1000; ++i) {
    uneven(0.7);
    uneven(0);
    usleep(3000);
  }
  tell("uneven", uneven_ms);
}
