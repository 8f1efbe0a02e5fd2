// A small program whose one profiled call gets a few samples, so that the file needs symbols.
#include <cstdio>
#include <ctime>

[[nexus::profile]] long spin_for_five_milliseconds() {
  long turns = 0;
  for (const std::clock_t end = std::clock() + (CLOCKS_PER_SEC / 200); std::clock() < end;) {
    for (int i = 0; i < 10'000; ++i) asm volatile("" : "+r"(++turns));
  }
  return turns;
}

int main() { std::printf("%ld\n", spin_for_five_milliseconds()); }
