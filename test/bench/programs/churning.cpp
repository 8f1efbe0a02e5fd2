// churning ROUNDS: replaces blocks of a heap of constant size, prints a line, and ends when its input does.
#include <nexus/nexus.h>

#include <cstdio>
#include <random>
#include <sstream>
#include <string>
#include <vector>

[[nexus::profile("memory=on")]] void churn(std::vector<std::string>& heap, std::minstd_rand& random) {
  for (int i = 0; i < 1'000'000; ++i) heap[random() % heap.size()] = std::string(16 + (random() % 1000), 'x');
}

// The collector reads libstdc++'s symbols at its first sample there, which a short run would have only by chance.
[[nexus::profile]] void meet_libstdcxx() {
  for (int i = 0; i < 200'000; ++i) std::ostringstream() << i;
}

int main(int /*count*/, char** arguments) {
  meet_libstdcxx();
  std::vector<std::string> heap(100'000);
  std::minstd_rand random(1);
  for (int round = std::stoi(arguments[1]); round > 0; --round) churn(heap, random);
  nexus::flush();
  puts("done");
  fflush(stdout);
  getchar();
}
