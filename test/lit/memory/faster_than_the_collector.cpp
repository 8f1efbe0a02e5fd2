// A program that allocates tens of gigabytes a second is sampled more coarsely, and does not wait for the collector. Once it
// has calmed down, each large block is taken again.
// RUN: %{cxx} -O2 %s %{link} && ./a.out > truth && %{judge} churn.pb
// EXPECT: near(total("alloc_space", "^fast"), 200_000 * 2**20, 0.02) and total("alloc_space", "^calm") == 100 * 2**20
// Only one block is in use at a time, so the peak shows what one sample has stood for: one or two intervals.
// EXPECT: total("peak_space") <= 16 * 2**20 and (total("peak_space") >= 2 * 2**20 or seconds > 8)
#include <malloc.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>

#include "Inputs/keep.h"

OWN_FRAME void fast() { free(keep(malloc(size_t{1} << 20))); }
OWN_FRAME void calm() { free(keep(malloc(size_t{1} << 20))); }

[[nexus::profile("churn.pb", "memory=on")]] OWN_FRAME void churn() {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < 200'000; ++i) fast();
  printf("seconds=%f\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  usleep(700'000);
  // The next sample, which may be a long way off, tells that the rush is over.
  for (int i = 0; i < 20; ++i) fast();
  for (int i = 0; i < 100; ++i) calm();
}

int main() {
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  churn();
}
