// A stack of 400 KB with no frame pointers is whole from the first sample on, though no call site is met twice.
// RUN: clang++ -std=c++20 -O1 -fomit-frame-pointer %{includes} %s && nexus run -o deep.pb ./a.out && %{judge} deep.pb
// EXPECT: ms("bottom") > 100 and ms("bottom") == ms("bottom", "descend<100> < main")
#include "truth.h"

OWN_FRAME void bottom() { burn(2); }

template <int Depth>
OWN_FRAME void descend(int stop_at) {
  char ballast[4000];
  asm volatile("" : : "r"(ballast) : "memory");
  if constexpr (Depth > 0) {
    if (Depth > stop_at) return descend<Depth - 1>(stop_at);
  }
  bottom();
}

int main() {
  for (int stop_at = 0; stop_at < 100; ++stop_at) descend<100>(stop_at);
}
