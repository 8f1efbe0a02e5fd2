// Hardly two allocations have the same stack. The collector's memory and the page stay bounded, and the totals exact.
// RUN: %{cxx} -O2 %s %{link} && ./a.out 100000 > truth && %{judge} tree.pb
// EXPECT: collector_mb < 256 and total("alloc_objects", "^leaf") == 100_000 == 1000 * total("inuse_objects", "^leaf")
// EXPECT: total("alloc_space", "[merged]") > 0 and total("peak_space") == 101 * 64 + 2**20
// EXPECT: total("inuse_space", "^heavy < grow") == 2**20
// RUN: nexus flame tree.pb -o tree.html && test $(stat -c %%s tree.html) -lt 20000000
#include <nexus/nexus.h>

#include <cstdlib>
#include <random>

#include "collector.h"

static void* volatile block;
static std::minstd_rand choices;  // NOLINT(cert-msc32-c,cert-msc51-cpp)

OWN_FRAME void leaf(bool leaks) {
  block = malloc(64);
  if (!leaks) free(block);
}

template <int Kind>
OWN_FRAME void branch(int depth, bool leaks) {
  static void (*const kinds[])(int, bool) = {branch<0>, branch<1>, branch<2>, branch<3>};
  depth == 0 ? leaf(leaks) : kinds[(choices() >> 8) % 4](depth - 1, leaks);
  block = reinterpret_cast<void*>(kinds[Kind]);
}

OWN_FRAME void heavy() { block = malloc(size_t{1} << 20); }

[[nexus::profile("tree.pb", "memory=all")]] OWN_FRAME void grow(long count) {
  heavy();
  for (long index = 0; index < count; ++index) branch<0>(60, index % 1000 == 0);
}

int main(int /*count*/, char** arguments) {
  grow(std::strtol(arguments[1], nullptr, 10));
  REQUIRE(nexus::flush());
  std::ifstream status("/proc/" + std::to_string(collector_pid()) + "/status");
  for (std::string word; status >> word;) {
    if (long kb = 0; word == "VmHWM:" && status >> kb) printf("collector_mb=%ld\n", kb / 1024);
  }
}
