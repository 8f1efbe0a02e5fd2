// RUN: for compiler in gcc clang; do \
// RUN:   $compiler -O2 %{includes} %s %{link} && %{check_calls} %s || exit; \
// RUN: done
#include <nexus/nexus.h>

static int find(int wanted) {  // calls: 3 find
  NEXUS_PROFILE_SCOPE("find.pb");
  NEXUS_TRACE_SCOPE("find");
  for (int i = 0; i < 2; ++i) {
    if (i == wanted) return i;
  }
  return -1;
}

int main(void) { return find(0) + find(1) + find(2); }
