// Work that is mostly allocation, for taking turns.
#include "turns.h"
#include "workloads.h"

namespace workload {

// rows/memory.py knows how many.
[[gnu::noinline]] size_t pairs() {
  for (size_t i = 0; i < 200'000; ++i) {
    void* block = malloc(16 + (i % 8 * 16));
    asm volatile("" : "+r"(block) : : "memory");
    free(block);
  }
  return 0;
}

}  // namespace workload

int main() { take_turns({{"pairs", workload::pairs}, {"JSON", workload::json}, {"map", workload::map}}); }
