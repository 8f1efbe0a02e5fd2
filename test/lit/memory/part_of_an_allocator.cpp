// A library defines only some of the allocator's functions, or builds some on the others. The program runs, and each block
// counts once, whether the hooks go in at the start or later.
// RUN: %{cxx} -O2 -fno-builtin %s %{link}
// RUN: aligned_new=$(nm -D $(clang++ -print-file-name=libstdc++.so) | grep -o 'aligned_alloc\|posix_memalign')
// RUN: for kind in TAGGED ALIGNED STRINGS; do \
// RUN:   clang -O2 -fno-builtin -D$kind -DNEW_CALLS_$aligned_new -shared -fPIC %S/Inputs/parts.c -o parts.so && \
// RUN:   for options in memory=all quiet; do \
// RUN:     rm -f work.pb && NEXUS_OPTIONS=$options LD_PRELOAD=./parts.so ./a.out && %{judge} work.pb || exit; done; done
// EXPECT: stat("allocs") == total("alloc_objects") == 500 and total("alloc_space") == 100 * (128 + 256 + 60 + 70 + 4)
// EXPECT: total("alloc_objects", "^aligned < work") == 200 and total("alloc_objects", "^zeroed < work") == 200
// EXPECT: total("inuse_objects") == 0
#include <nexus/nexus.h>

#include <cstring>

#include "Inputs/keep.h"

struct alignas(128) Wide {
  char bytes[128];
};

OWN_FRAME void aligned() {
  delete keep(new Wide);
  free(keep(aligned_alloc(64, 256)));
}
OWN_FRAME void zeroed() { free(keep(realloc(keep(calloc(6, 10)), 70))); }

OWN_FRAME void work() {
  NEXUS_PROFILE_SCOPE("work.pb", "memory=all");
  for (int i = 0; i < 100; ++i) aligned(), zeroed(), free(keep(strdup("abc")));
}

int main() { work(); }
