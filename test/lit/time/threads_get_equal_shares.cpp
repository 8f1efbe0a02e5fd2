// Equal work on threads from before the call, from during it, and on many that live for 2 ms.
// RUN: %{cxx} -O2 %s %{link} && ./a.out > truth 2> summary && %{judge} work.pb
// EXPECT: near(ms(), total, 0.05) and share(scope="other") > 0.9
// EXPECT: all(abs(share(name) - 600 / total) <= 0.04 for name in ["early", "late"])
// EXPECT: near(ms(thread="early one"), 300, 0.1)
// RUN: FileCheck %s < summary
// CHECK: % is on other threads, which threads=caller leaves out
// RUN: NEXUS_OPTIONS=threads=caller ./a.out > truth && %{judge} work.pb CALLER
// CALLER: ms(scope="other") == 0 and ms() < total / 10
#include <latch>
#include <thread>

#include "truth.h"

std::latch go(1);

OWN_FRAME void early(const char* name) {
  pthread_setname_np(pthread_self(), name);
  go.wait();
  burn(300);
}
OWN_FRAME void late() { burn(300); }
OWN_FRAME void brief(double& sum) { sum += burn(2); }

[[nexus::profile]] void work(std::thread& one, std::thread& two) {
  const double start = process_ms();
  go.count_down();
  {
    const std::jthread three(late);
    const std::jthread four(late);
    one.join();
    two.join();
  }
  double sum = 0;
  for (int i = 0; i < 400; ++i) std::thread(brief, std::ref(sum)).join();
  tell("brief", sum);
  tell("total", process_ms() - start);
}

int main() {
  std::thread one(early, "early one");
  std::thread two(early, "early two");
  work(one, two);
}
