// libc, zlib and the vDSO keep no frame pointers, yet their callers are in the stack.
// RUN: %{cxx} -O2 -fno-builtin %s %{link} -lz && ./a.out > truth && %{judge} work.pb
// EXPECT: share("work < main") >= 0.99 and share("[incomplete]") <= 0.01
// EXPECT: sum(share(name + " < work") for name in ["copies", "allocates", "sorts", "packs", "reads_clock"]) >= 0.99
// EXPECT: all(near(ms(name), 200, 0.15) for name in ["copies", "allocates", "sorts", "packs", "reads_clock"])
// EXPECT: ms("malloc < allocates") > 20 and ms("compare", "qsort*", "sorts") > 10 and ms("deflate", "packs") > 100
// EXPECT: ms("compare") == ms("compare", "sorts") and ms("clock_gettime", "reads_clock") > 50
#include <zlib.h>

#include <cstring>

#include "truth.h"

unsigned char from[1 << 18];
unsigned char to[1 << 19];

#define FOR_200_MS for (const double end = thread_ms() + 200; thread_ms() < end;)

OWN_FRAME void copies() { FOR_200_MS for (int i = 0; i < 20; ++i) memcpy(to, from, sizeof from); }

OWN_FRAME void allocates() {
  void* blocks[1000];
  FOR_200_MS {
    for (size_t i = 0; i < 1000; ++i) blocks[i] = malloc(16 + (i % 100));
    for (void* block : blocks) free(block);
  }
}

OWN_FRAME int compare(const void* a, const void* b) {
  return *static_cast<const char*>(a) - *static_cast<const char*>(b);
}
OWN_FRAME void sorts() { FOR_200_MS qsort(memcpy(to, from, 40'000), 10'000, 4, compare); }

OWN_FRAME void packs() {
  FOR_200_MS {
    uLongf size = sizeof to;
    compress(to, &size, from, 30'000);
  }
}

OWN_FRAME void reads_clock() { FOR_200_MS for (int i = 0; i < 10'000; ++i) wall_ms(); }

[[nexus::profile]] OWN_FRAME void work() {
  copies();
  allocates();
  sorts();
  packs();
  reads_clock();
}

int main() {
  for (unsigned char& byte : from) byte = static_cast<unsigned char>(random() % 16);
  work();
}
