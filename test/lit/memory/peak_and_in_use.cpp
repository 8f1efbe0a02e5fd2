// In use is what no thread has freed, and the peak is one moment's. Both are whole after SIGKILL.
// RUN: %{cxx} -O2 %s %{link} && ./a.out 2> stderr && %{judge} load.pb && FileCheck %s --input-file stderr
// RUN: rm load.pb && { NEXUS_OPTIONS=flush_interval=1h %{await} ./a.out kill; test $? = 137; } && %{judge} load.pb
// CHECK: load.pb: 2 calls {{.*}}; 12.02MiB allocated, 4.01MiB at the peak, 7.81KiB in use
// CHECK-NOT: rough
// EXPECT: stat("allocs") == 46 and stat("alloc_bytes") == total("alloc_space") == 12 * 2**20 + 2 * 10000
// EXPECT: total("inuse_space") == total("inuse_space", "^make_nodes < load") == 8000 and total("inuse_objects") == 16
// EXPECT: total("peak_space", "^big_buffer") == 4 * 2**20 and total("peak_space", "^make_nodes") == 14000
// EXPECT: total("peak_space", "^small_buffer") == 0 and total("alloc_space", "^small_buffer") == 4 * 2**20
// EXPECT: list(samples[0].values)[2:] == ["alloc_objects", "alloc_space", "inuse_objects", "inuse_space", "peak_space"]
//
// RUN: go tool pprof -top -sample_index=inuse_space -symbolize=none load.pb | FileCheck %s --check-prefix=GO
// GO: Type: inuse_space
// GO: 7.81kB 100% {{.*}} make_nodes
// RUN: go tool pprof -top -symbolize=none load.pb | grep 'Type: cpu'
#include <csignal>
#include <thread>

#include "Inputs/keep.h"

void* nodes[20];

OWN_FRAME void small_buffer() { free(keep(malloc(1 << 20))); }
OWN_FRAME void big_buffer() { free(keep(malloc(4 << 20))); }
OWN_FRAME void make_nodes() {
  for (void*& node : nodes) node = keep(malloc(500));
}

[[nexus::profile("memory=all", "threads=caller")]] void load() {
  small_buffer();
  make_nodes();
  big_buffer();
  small_buffer();
}

int main(int count, char** /*arguments*/) {
  for (int i = 0; i < 2; ++i) {
    load();
    std::thread([] {
      for (int node = 0; node < 12; ++node) free(nodes[node]);
    }).join();
    keep(malloc(1 << 23));  // NOLINT(clang-analyzer-unix.Malloc)
  }
  if (count > 1) raise(SIGKILL);
}
