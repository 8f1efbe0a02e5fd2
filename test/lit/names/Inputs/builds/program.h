// One program of known shares. build_matrix.py reads the comments that say "line", and main.cpp has what is expected.
#pragma once

#include "truth.h"

constexpr double kUnitMs = 30;

template <class Item>
struct Box {
  OWN_FRAME void fill() {
    burn(2 * kUnitMs);  // line fill
  }
};

namespace codec {
void encode();
}
void read_all();
void write_all();
void clear();
void reset();

// Tens of kilobytes of code for functions that nothing calls. Where they are dropped, their debug information
// still claims addresses that the rest has.
#define TIMES_4(code) code code code code
#define FILLER(table) TIMES_4(TIMES_4(TIMES_4(TIMES_4(TIMES_4((table)[seed & 7] = (table)[3] + seed;)))))
