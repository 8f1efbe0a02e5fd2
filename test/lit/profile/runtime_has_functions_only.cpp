// Time in Nexus's runtime is told by function, though this build of it has lines.
// RUN: %{cxx} -O2 -g %s %{link} && ./a.out && go tool pprof -raw -symbolize=none work.pb > raw
// RUN: runtime=$(sed -n 's/^\([0-9]*\): .*libnexus_rt.so.*/\1/p' raw) && grep " M=$runtime " raw > locations
// RUN: not grep -v ' :0\(:0\)\? s=0' locations
#include <cstdlib>

#include "truth.h"

[[nexus::profile("memory=all")]] void work() {
  const double start = thread_ms();
  while (thread_ms() < start + 300) {
    for (int i = 0; i < 1000; ++i) {
      void* volatile block = malloc(64);
      free(block);
    }
  }
}

int main() { work(); }
