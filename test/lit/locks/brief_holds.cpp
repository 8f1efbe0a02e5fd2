// Where a lock changes hands thousands of times a second, no stack is a holder's but those inside the critical section,
// and threads that take two locks in one order are in no deadlock.
// RUN: %{cxx} -O2 %s %{link} && ./a.out 2> errors && %{judge} work.pb && not grep deadlock errors
// EXPECT: ms("inside", "[held by]") > 0.2 * ms(lock="outer") > 0 and ms("[deadlock]") == 0
// EXPECT: ms("outside", "[held by]") == 0
#include <mutex>
#include <thread>

#include "truth.h"

std::mutex outer;
std::mutex inner;

OWN_FRAME void inside() { spin(200'000); }
OWN_FRAME void outside() { spin(100'001); }

[[nexus::profile("locks=on")]] OWN_FRAME void work() {
  for (const double start = wall_ms(); wall_ms() - start < 700;) {
    outside();
    const std::scoped_lock first(outer);
    const std::scoped_lock second(inner);
    inside();
  }
}

int main() { const std::jthread threads[] = {std::jthread(work), std::jthread(work), std::jthread(work)}; }
