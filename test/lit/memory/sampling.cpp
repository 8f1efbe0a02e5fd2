// With memory=on each file finds its own interval: a tenth of the bytes is right whether they are 1 MB or 100 GB, and
// whether they come among the others or last.
// RUN: %{cxx} -O2 %s %{link} && ./a.out 2> stderr && grep 'fixed.pb.*are rough, as a sample stands for up to 64.00KiB' stderr
// RUN: %{judge} little.pb && %{judge} little.pb LITTLE && %{judge} much.pb && %{judge} much.pb MUCH
// RUN: %{judge} fixed.pb FIXED
// EXPECT: near(total("alloc_space"), stat("alloc_bytes"), 0.02) and near(total("alloc_objects"), stat("allocs"), 0.15)
// EXPECT: near(total("alloc_space", "^among"), stat("alloc_bytes") / 10, 0.15)
// EXPECT: near(total("alloc_space", "^last"), stat("alloc_bytes") / 10, 0.15)
// EXPECT: total("inuse_space") == 0
// LITTLE: stat("alloc_bytes") == 1e6
// MUCH: stat("alloc_bytes") == 1e11
// FIXED: all(sample.values["alloc_space"] % 65536 == 0 for sample in samples)
// FIXED: near(total("alloc_space"), 1e7, 0.01)
#include <malloc.h>

#include "Inputs/keep.h"

OWN_FRAME void most(size_t size) { free(keep(malloc(size))); }
OWN_FRAME void among(size_t size) { free(keep(malloc(size))); }
OWN_FRAME void last(size_t size) { free(keep(malloc(size))); }

[[gnu::always_inline]] inline void allocate(size_t unit, long rounds) {
  for (long i = 0; i < rounds; ++i) {
    most(3 * unit);
    among(unit);
    most(5 * unit);
  }
  for (long i = 0; i < rounds; ++i) last(unit);
}

[[nexus::profile("memory=on")]] void little() { allocate(10, 10'000); }
[[nexus::profile("memory=on")]] void much() { allocate(100'000, 100'000); }
[[nexus::profile("memory=64KiB")]] void fixed() { allocate(100, 10'000); }

int main() {
  mallopt(M_MMAP_THRESHOLD, 1 << 22);
  mallopt(M_TRIM_THRESHOLD, 1 << 24);
  much();
  fixed();
  little();
}
