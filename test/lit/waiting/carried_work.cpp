// Work handed to a pool counts toward the call that posted it, also after that has returned. Other work does not.
// RUN: %{cxx} -O2 %s %{link} && ./a.out && %{judge} post.pb
// EXPECT: near(ms("for_quick", scope="carried"), 100, 0.15) and near(ms("for_slow", scope="carried"), 100, 0.15)
// EXPECT: near(ms("passed_on", scope="carried"), 100, 0.15) and ms("unrelated") == 0
// RUN: NEXUS_OPTIONS=slower_than=400ms ./a.out && %{judge} post.pb SLOW
// SLOW: stat("kept") == 1 and near(ms("for_slow", scope="carried", state="running"), 100, 0.15)
// SLOW: ms("naps", scope="carried", state="blocked") > 70 and ms("for_quick") + ms("unrelated") == 0
#include <nexus/nexus.h>

#include <deque>
#include <functional>
#include <thread>

#include "truth.h"

std::deque<std::function<void()>> queue;

OWN_FRAME void passed_on() { burn(100); }
OWN_FRAME void for_quick() {
  burn(100);
  queue.emplace_back(nexus::carry(passed_on));
}
OWN_FRAME void naps() { usleep(100'000); }
OWN_FRAME void for_slow() {
  burn(100);
  naps();
}
OWN_FRAME void unrelated() { burn(50); }

[[nexus::profile("threads=caller")]] void post(void (*task)(), int linger_ms) {
  queue.emplace_back(nexus::carry(task));
  usleep(linger_ms * 1000);
}

int main() {
  post(for_quick, 0);
  queue.emplace_back(unrelated);
  post(for_slow, 400);
  queue.emplace_back(nexus::carry(unrelated));
  std::thread([] {
    for (; !queue.empty(); queue.pop_front()) queue.front()();
  }).join();
}
