#include "program.h"

namespace page {
static const auto render = []() __attribute__((noinline)) {
  burn(2.5 * kUnitMs);  // line render
};
}  // namespace page

OWN_FRAME void write_all() {
  page::render();  // line write_all
  Box<long>().fill();
}

// These two have the same code, which a linker may fold. It has no constants of its own, which would keep some from that.
OWN_FRAME void clear() {
  spin(1'000'000);  // line clear
}

OWN_FRAME void reset() {
  spin(1'000'000);  // line reset
}

volatile long spare_of_writer[8];

void never_called_by_writer(long seed) { FILLER(spare_of_writer) }
