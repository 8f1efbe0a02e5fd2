#pragma once

// About half a millisecond of user time.
[[gnu::noinline]] static void work() {
  unsigned long value = 1;
  for (int i = 0; i < 400'000; ++i) {
    value = (value * 6364136223846793005) + 1;
    asm volatile("" : "+r"(value));
  }
}
