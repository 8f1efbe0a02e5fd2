#pragma once

#include "truth.h"

// Keeps the compiler from leaving an allocation out.
template <class Block>
[[gnu::always_inline]] inline Block* keep(Block* block) {
  asm volatile("" : "+r"(block) : : "memory");
  return block;
}
