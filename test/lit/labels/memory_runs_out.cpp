// Once the shared memory is used up, further calls take none of the program's memory.
// RUN: %{cxx} %s %{link} && bash -c 'ulimit -f 4000 && ./a.out' 2>&1 | FileCheck %s
// CHECK: out of shared memory
// CHECK: no growth
#include <nexus/nexus.h>

#include <cstdio>

template <int N>
[[nexus::profile("all.pb")]] void labelled() {
  for (char key[] = "a"; key[0] < 'p'; ++key[0]) nexus::label(key, 1);
  if constexpr (N > 0) labelled<N - 1>();
}

long pages() {
  long count = 0;
  FILE* file = std::fopen("/proc/self/statm", "r");
  if (std::fscanf(file, "%ld", &count) != 1) count = -1;
  std::fclose(file);
  return count;
}

int main() {
  labelled<30>();
  const long before = pages();
  for (int round = 0; round < 10; ++round) labelled<30>();
  const long growth = pages() - before;
  std::fprintf(stderr, before > 0 && growth < 100 ? "no growth (%ld)\n" : "grew by %ld pages\n", growth);
}
