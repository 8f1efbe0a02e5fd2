// Another thread's work counts exactly while a call is open, though hundreds of threads have made calls and gone quiet.
// RUN: %{cxx} -O2 %s %{link} && ./a.out > truth && %{judge} request.pb
// EXPECT: near(ms("beside", scope="other"), beside, 0.1) and ms("between") == 0
#include <semaphore>
#include <thread>
#include <vector>

#include "truth.h"

constexpr int kThreads = 300;
std::counting_semaphore<> go(0);
std::counting_semaphore<> inside(0);
std::counting_semaphore<> may_leave(0);
std::counting_semaphore<> outside(0);
bool ends = false;

[[nexus::profile]] void request(bool waits) {
  if (!waits) return;
  inside.release();
  may_leave.acquire();
}

void serve() {
  request(false);
  outside.release();
  for (go.acquire(); !ends; go.acquire()) {
    request(true);
    outside.release();
  }
}

OWN_FRAME double beside() { return burn(20); }
OWN_FRAME void between() { burn(10); }

int main() {
  std::vector<std::jthread> threads(kThreads);
  for (std::jthread& thread : threads) thread = std::jthread(serve);
  for (int i = 0; i < kThreads; ++i) outside.acquire();
  double beside_ms = 0;
  for (int i = 0; i < 30; ++i) {
    between();
    go.release();
    inside.acquire();
    beside_ms += beside();
    may_leave.release();
    outside.acquire();
  }
  tell("beside", beside_ms);
  ends = true;
  go.release(kThreads);
}
