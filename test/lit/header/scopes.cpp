// RUN: for compiler in "g++ -std=c++11" "clang++ -std=c++20"; do for level in -O0 -O2; do \
// RUN:   $compiler $level %{includes} %s %{link} && NEXUS_OPTIONS=quiet ./a.out 2> trace.txt && \
// RUN:   FileCheck %s < trace.txt && %{calls} block.pb | FileCheck %s --check-prefix=CALLS --match-full-lines || exit; \
// RUN: done; done
// RUN: env NEXUS_OPTIONS=trace@dormant=emit ./a.out 2>&1 | grep 'exit dormant'
#include <nexus/nexus.h>

namespace app {
template <class T>
void work(T /*value*/) {
  NEXUS_PROFILE_SCOPE("block.pb", "threads=caller");
}
// CALLS: 3 app::work
}  // namespace app

// Runs while an exception is in flight, and throws and catches another.
struct Unwound {
  ~Unwound() {
    NEXUS_TRACE_SCOPE("cleanup", "emit");
    try {
      NEXUS_TRACE_SCOPE("second", "emit");
      throw 2;
    } catch (int) {
    }
  }
};

int main() {
  app::work(1);
  app::work(2);
  app::work(0.5);
  {
    NEXUS_TRACE_SCOPE("a block");
    NEXUS_TRACE_SCOPE("dormant", "none");
  }
  // CHECK: ] [0.{{[0-9]+}}] enter a block
  // CHECK-NEXT: exit a block ({{.*}}s)
  try {
    NEXUS_TRACE_SCOPE("first", "emit");
    const Unwound local;
    throw 1;
  } catch (int) {
  }
  // CHECK-NEXT: enter first
  // CHECK-NEXT: enter cleanup
  // CHECK-NEXT: enter second
  // CHECK-NEXT: throw second
  // CHECK-NEXT: exit cleanup
  // CHECK-NEXT: throw first
}
