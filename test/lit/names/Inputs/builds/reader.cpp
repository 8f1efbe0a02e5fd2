#include "program.h"

volatile long spare_of_reader[8];

void never_called_by_reader(long seed) { FILLER(spare_of_reader) }

namespace codec {
[[gnu::always_inline]] static inline void mix() {
  burn(3 * kUnitMs);  // line mix
}

OWN_FRAME void encode() {
  mix();  // line encode
}
}  // namespace codec

// In a unity build this lambda comes first, though its line has the higher number.
static const auto parse = []() __attribute__((noinline)) {
  burn(kUnitMs);  // line parse
};

OWN_FRAME void read_all() {
  parse();  // line read_all
  Box<long>().fill();
}
