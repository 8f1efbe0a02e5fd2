// RUN: %{cxx} -O2 %s %{link} -Wl,-z,now && NEXUS_OPTIONS=hz=5000 ./a.out
// RUN: %{judge} on_smallest_stack.pb SMALL && %{judge} large.pb LARGE
// SMALL: near(ms("on_smallest_stack"), 100, 0.15) and ms("[incomplete]") == 0
// LARGE: near(ms("leaf < with_large_frame < large < main"), 100, 0.1)
// LARGE: near(ms("with_large_frame < large < main"), 200, 0.1) and ms("[incomplete]") == 0
#include <pthread.h>

#include <algorithm>
#include <climits>
#include <csignal>

#include "truth.h"

// The process's first call, with all the setting up, is on this stack.
[[nexus::profile("threads=caller")]] void on_smallest_stack() { burn(100); }

OWN_FRAME void leaf() { burn(100); }
OWN_FRAME void with_large_frame() {
  char megabyte[1 << 20];
  asm volatile("" : : "r"(megabyte) : "memory");
  burn(100);
  leaf();
}
[[nexus::profile]] OWN_FRAME void large() { with_large_frame(); }

int main() {
  // Samples run in the upper half, and must not reach below it.
  constexpr long kSize = 8192;
  static char alternate[2 * kSize];
  std::ranges::fill(alternate, 'x');
  const stack_t stack{alternate + kSize, 0, kSize};
  REQUIRE(sigaltstack(&stack, nullptr) == 0);

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  REQUIRE(pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN) == 0);
  pthread_t thread{};
  const auto start = [](void*) -> void* { return on_smallest_stack(), nullptr; };
  REQUIRE(pthread_create(&thread, &attributes, start, nullptr) == 0 && pthread_join(thread, nullptr) == 0);

  // This thread takes over the slot of the one that has ended, but has other outermost frames.
  large();
  REQUIRE(std::count(alternate, alternate + kSize, 'x') == kSize);
}
