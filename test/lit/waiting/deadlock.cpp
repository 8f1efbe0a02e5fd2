// A call that is still open past slower_than is kept when the process is killed.
// RUN: %{cxx} -O2 %s %{link} && { NEXUS_OPTIONS=flush_interval=1h %{await} ./a.out; test $? = 137; }
// RUN: %{judge} transfer.pb
// EXPECT: stat("calls") == 2 and stat("kept") == 2
// EXPECT: all(ms("*mutex_lock*", f"transfer < {name}", state="blocked") > 300 for name in ["forward", "backward"])
#include <csignal>
#include <latch>
#include <mutex>
#include <thread>

#include "truth.h"

std::mutex one;
std::mutex two;
std::latch both_hold(2);

[[nexus::profile("slower_than=100ms")]] void transfer(std::mutex& from, std::mutex& to) {
  const std::scoped_lock first(from);
  both_hold.arrive_and_wait();
  const std::scoped_lock second(to);
}

OWN_FRAME void forward() { transfer(one, two); }
OWN_FRAME void backward() { transfer(two, one); }

int main() {
  const std::jthread threads[] = {std::jthread(forward), std::jthread(backward)};
  both_hold.wait();
  usleep(500'000);
  raise(SIGKILL);
}
