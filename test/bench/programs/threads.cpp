// threads busy|blocked COUNT: keeps that many threads in profiled calls until the input ends. The file `blocked_ns`
// then gets the time that the blocked ones have spent in theirs.
#include <atomic>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <latch>
#include <map>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace {

std::atomic<bool> is_over = false;
std::atomic<int64_t> blocked_ns = 0;

// Its stacks are varied, and many of them end in libc and libstdc++.
[[nexus::profile]] size_t busy(std::minstd_rand& random) {
  std::map<std::string, int> counts;
  for (int i = 0; i < 1'000; ++i) ++counts["a key too long to be stored inline " + std::to_string(random())];
  return counts.size();
}

[[nexus::profile("clock=wall")]] void blocked(std::latch& under_way) {
  const auto start = std::chrono::steady_clock::now();
  under_way.count_down();
  is_over.wait(false);
  blocked_ns += std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
}

void stay_busy(std::latch& under_way) {
  std::minstd_rand random(1);
  busy(random);
  under_way.count_down();
  while (!is_over && busy(random) != 0) {
  }
}

}  // namespace

int main(int /*argc*/, char** argv) {
  std::vector<std::jthread> threads(std::stoul(argv[2]));
  std::latch under_way(static_cast<std::ptrdiff_t>(threads.size()));
  for (std::jthread& thread : threads) {
    thread = std::jthread(std::string(argv[1]) == "busy" ? stay_busy : blocked, std::ref(under_way));
  }
  under_way.wait();
  std::puts("under way");
  std::fflush(stdout);
  std::getchar();
  is_over = true;
  is_over.notify_all();
  threads.clear();
  std::ofstream("blocked_ns") << blocked_ns << '\n';
}
