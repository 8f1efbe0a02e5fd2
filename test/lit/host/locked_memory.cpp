// A program that can lock all its memory without Nexus can do so with it, and has as much of its limit left.
// RUN: %{cxx} -O2 %s %{link} -Wl,--as-needed && %{cxx} -O2 -static %s %{build}/lib/libnexus_rt.a -o static
// RUN: ulimit -l 8192
// RUN: for when in before after; do for options in '' memory=on; do \
// RUN:   NEXUS_OPTIONS="trace_file=trace.txt $options" %{unprivileged} ./a.out $when 3 > truth && %{judge} work.pb || exit; done; \
// RUN:   %{unprivileged} ./static $when 1 > truth && %{judge} work.pb || exit; done
// EXPECT: stat("calls") == 2 and near(ms(), 100, 0.15)
#include <sys/mman.h>

#include <cstring>

#include "truth.h"

[[nexus::profile, nexus::trace]] void work() { burn(50); }

long locked_kb() {
  FILE* status = fopen("/proc/self/status", "r");
  char line[256] = {};
  while (fgets(line, sizeof line, status) != nullptr && strncmp(line, "VmLck:", 6) != 0) {
  }
  fclose(status);
  return strtol(line + 6, nullptr, 10);
}

bool can_map(size_t size) {
  return mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED;
}

// The second argument is how many megabytes it maps afterwards.
int main(int /*argc*/, char** argv) {
  const bool locks_first = strcmp(argv[1], "before") == 0;
  if (!locks_first) work();
  // A sparse table of the program's is much like Nexus's own memory.
  void* table =
      mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  REQUIRE(madvise(table, 4096, MADV_RANDOM) == 0);
  REQUIRE(mlockall(MCL_CURRENT | MCL_FUTURE) == 0 && locked_kb() > 500);
  REQUIRE(madvise(table, 4096, MADV_DONTNEED) == -1);
  if (locks_first) work();
  work();
  REQUIRE(can_map(strtoul(argv[2], nullptr, 10) << 20) && !can_map(size_t{8} << 20));
}
