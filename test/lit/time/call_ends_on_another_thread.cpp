// A fiber's call ends where the fiber has moved to, whether its first thread sleeps on or has ended.
// RUN: %{cxx} -O2 %s %{link}
// RUN: for sampler in auto timer; do export NEXUS_OPTIONS="sampler=$sampler first_write=async"; for first in sleeps ends; do \
// RUN:   ./a.out $first > truth && %{judge} request.pb || exit; done; done
// EXPECT: stat("calls") == 1 and within * 0.99 <= stat("total_ns") / 1e6 <= around and ms("afterwards") == 0
// RUN: NEXUS_OPTIONS="clock=wall first_write=async" ./a.out sleeps > truth && %{judge} request.pb && %{judge} request.pb WALL
// WALL: ms() <= around + 5
#include <ucontext.h>

#include <latch>
#include <string_view>
#include <thread>

#include "truth.h"

ucontext_t fiber;
ucontext_t first_thread;
ucontext_t second_thread;
std::latch has_yielded(1);

[[nexus::profile]] void request() {
  const double start = wall_ms();
  burn(10);
  swapcontext(&fiber, &first_thread);
  burn(10);
  tell("within", wall_ms() - start);
}

void run_fiber() {
  const double start = wall_ms();
  request();
  tell("around", wall_ms() - start);
  setcontext(&second_thread);
}

OWN_FRAME void afterwards() { burn(300); }

int main(int /*argc*/, char** argv) {
  static char stack[1 << 18];
  getcontext(&fiber);
  fiber.uc_stack = {stack, 0, sizeof stack};
  makecontext(&fiber, run_fiber, 0);
  const bool sleeps = std::string_view(argv[1]) == "sleeps";
  std::thread first([=] {
    swapcontext(&first_thread, &fiber);
    has_yielded.count_down();
    if (sleeps) pause();
  });
  has_yielded.wait();
  sleeps ? first.detach() : first.join();
  std::thread([] { swapcontext(&second_thread, &fiber); }).join();
  afterwards();
}
