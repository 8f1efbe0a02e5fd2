// churning ROUNDS: replaces blocks of a heap of constant size, prints a line, and ends when its input does.
#include <nexus/nexus.h>

#include <cstdio>
#include <random>
#include <string>
#include <vector>

[[nexus::profile("memory=on")]] void churn(std::vector<std::string>& heap, std::minstd_rand& random) {
  for (int i = 0; i < 1'000'000; ++i) heap[random() % heap.size()] = std::string(16 + (random() % 1000), 'x');
}

int main(int /*count*/, char** arguments) {
  std::vector<std::string> heap(100'000);
  std::minstd_rand random(1);
  for (int round = std::stoi(arguments[1]); round > 0; --round) churn(heap, random);
  nexus::flush();
  puts("done");
  fflush(stdout);
  getchar();
}
