// libc++'s plain mutex shows its holder. Its shared and timed ones cannot, and the report says so.
// REQUIRES: libc++
// RUN: %{cxx} -stdlib=libc++ -O2 -g %s %{link} && ./a.out && %{judge} all.pb && nexus top all.pb | FileCheck %s
// EXPECT: ms("keep", "[held by]", lock="plain") > 20 and ms("[held by]") == ms("[held by]", lock="plain")
// CHECK: {{[5-7][0-9]\.[0-9]}}% is waits for libc++'s timed or shared mutexes, whose holder locks=on cannot show
#include <latch>
#include <mutex>
#include <shared_mutex>
#include <thread>

#include "truth.h"

std::mutex plain;
std::timed_mutex timed;
std::shared_mutex shared;

OWN_FRAME void keep() { usleep(300'000); }

template <class Lock, class... Timeout>
void contend(Lock& lock, Timeout... timeout) {
  std::latch is_held(1);
  std::thread keeper([&] {
    const std::unique_lock guard(lock);
    is_held.count_down();
    keep();
  });
  is_held.wait();
  const std::unique_lock guard(lock, timeout...);
  keeper.join();
}

[[nexus::profile("all.pb", "locks=on")]] void all_kinds() {
  contend(plain);
  contend(timed, std::chrono::seconds(10));
  contend(shared);
}

int main() { all_kinds(); }
