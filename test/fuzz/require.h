#pragma once

#include <cstdio>
#include <cstdlib>

// Makes a broken property a finding.
inline void require(bool holds, const char* property) {
  if (holds) return;
  std::fprintf(stderr, "does not hold: %s\n", property);
  std::abort();
}
