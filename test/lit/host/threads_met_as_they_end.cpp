// A thread whose first call comes after the runtime's own destructor cannot free its slot, so a later thread must.
// RUN: %{cxx} -O2 %s %{link} && ./a.out > truth && %{judge} last_words.pb
// EXPECT: stat("calls") == 1000 and new_slots <= 100 / 4 + 2
#include <climits>
#include <latch>
#include <thread>
#include <vector>

#include "collector.h"

pthread_key_t key;
thread_local int rounds = 0;

[[nexus::profile("threads=caller")]] void greeting() { asm volatile(""); }
[[nexus::profile("threads=caller")]] void last_words() { asm volatile(""); }

void on_end(void* value) {
  if (++rounds < PTHREAD_DESTRUCTOR_ITERATIONS) {
    pthread_setspecific(key, value);
  } else {
    last_words();
  }
}

// Each slot's first page is wiped in a forked child.
double count_slots() {
  FILE* maps = fopen("/proc/self/smaps", "r");
  REQUIRE(maps != nullptr);
  int count = 0;
  for (char line[512]; fgets(line, sizeof line, maps) != nullptr;)
    count += strstr(line, "VmFlags:") != nullptr && strstr(line, " wf") != nullptr ? 1 : 0;
  fclose(maps);
  return count;
}

int main() {
  greeting();
  REQUIRE(pthread_key_create(&key, on_end) == 0);
  constexpr int kParked = 100;
  std::latch have_slots(kParked);
  std::latch may_end(1);
  std::vector<std::jthread> parked(kParked);
  for (std::jthread& thread : parked) {
    thread = std::jthread([&] {
      greeting();
      have_slots.count_down();
      may_end.wait();
    });
  }
  have_slots.wait();
  const double slots = count_slots();
  REQUIRE(slots > kParked);
  for (int i = 0; i < 1000; ++i) std::thread([] { pthread_setspecific(key, &key); }).join();
  tell("new_slots", count_slots() - slots);
  may_end.count_down();
}
