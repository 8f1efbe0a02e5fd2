// Among ordinary calls, 40 compute for 50 ms each. It prints the nanoseconds that those took.
#include <chrono>
#include <cstdint>
#include <iostream>

namespace {

using Clock = std::chrono::steady_clock;

// The options are those of the example server's handler.
[[nexus::profile("kept.pb", "slower_than=25ms", "locks=on"), gnu::noinline]] Clock::duration compute(
    Clock::duration length) {
  const Clock::time_point start = Clock::now();
  while (Clock::now() - start < length) {
  }
  return Clock::now() - start;
}

}  // namespace

int main() {
  std::chrono::nanoseconds slow{};
  for (int call = 0; call < 40; ++call) {
    for (int ordinary = 0; ordinary < 100 + call; ++ordinary) compute(std::chrono::microseconds(140));
    slow += compute(std::chrono::milliseconds(50));
  }
  std::cout << slow.count() << '\n';
}
