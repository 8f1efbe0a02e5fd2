#pragma once

#include <memory>

// About half a millisecond of user time, and a block.
[[gnu::noinline]] static void work() {
  const auto block = std::make_unique<char[]>(3000);
  asm volatile("" : : "r"(block.get()));
  unsigned long value = 1;
  for (int i = 0; i < 400'000; ++i) {
    value = (value * 6364136223846793005) + 1;
    asm volatile("" : "+r"(value));
  }
}
