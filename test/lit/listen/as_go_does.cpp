// `heap` and `allocs` give the totals at once, or with `seconds` the change. A stack keeps its addresses.
// RUN: %{cxx} -O2 -g %s -Wl,--no-as-needed %{link} && %{client}/as_go_does.py
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "truth.h"

static void* volatile one;
static void* volatile other;

OWN_FRAME void make_one(bool zeroes, size_t size) { one = zeroes ? calloc(size, 1) : malloc(size); }
OWN_FRAME void make_other(bool zeroes, size_t size) { other = zeroes ? calloc(size, 1) : malloc(size); }

int main() {
  void* earliest = nullptr;
  for (char line[8] = "-";
       printf("%d\n", getpid()) > 0 && fflush(stdout) == 0 && fgets(line, sizeof line, stdin) != nullptr;) {
    if (line[0] == 'c') {
      free(earliest);
      one = malloc(size_t{5} << 20);
      continue;
    }
    const size_t size = size_t{line[0] == 'a' ? 64U : 2U} << 20;
    make_one(line[0] == 'a', size);
    make_other(line[0] != 'a', size);
    if (earliest == nullptr) earliest = one;
  }
}
