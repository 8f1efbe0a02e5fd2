// A child that is forked while another thread starts the runtime gets its own files, and no descriptor of Nexus's.
// RUN: %{cxx} -O2 %s %{link}
// RUN: for sampler in auto timer; do for us in 0 50 200 1000 3000 8000; do rm -rf out; \
// RUN:   NEXUS_OPTIONS="sampler=$sampler dir=out trace_file=t.log" %{await} ./a.out $us > pid && \
// RUN:   grep 'exit step' out/t.$(cat pid).log && %{calls} out/work.$(cat pid).pb | grep -x '1 work' || exit; done; done
#include <fcntl.h>
#include <sys/wait.h>

#include <atomic>
#include <thread>

#include "truth.h"

std::atomic<int> stage = 0;

[[nexus::trace]] void step() { spin(100); }
[[nexus::profile]] void work() { step(); }

void fork_after(double ms) {
  for (stage = 1; stage != 2;) spin(1);
  for (const double start = wall_ms(); wall_ms() - start < ms;) spin(1);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    for (int descriptor = 3; descriptor < 10; ++descriptor) REQUIRE(fcntl(descriptor, F_GETFD) < 0);
    work();
    exit(0);
  }
  int status = 1;
  REQUIRE(waitpid(child, &status, 0) == child && status == 0);
  printf("%d", child);
}

int main(int /*argc*/, char** argv) {
  closefrom(3);
  const std::jthread forker(fork_after, strtod(argv[1], nullptr) / 1000);
  while (stage != 1) spin(1);
  stage = 2;
  step();
  work();
}
