// REQUIRES: x86_64
// RUN: %{check_calls} %s %{cxx} %{link}
#include "both.h"

[[gnu::target_clones("avx2", "default")]] BOTH int cloned(int n) { return n; }  // calls: 2 cloned

[[gnu::target("default")]] BOTH int versioned() { return 1; }  // calls: 1 versioned
BOTH __attribute__((target("sse4.2"))) int versioned() { return 1; }

int main() { return cloned(1) + cloned(2) + versioned() - 4; }
