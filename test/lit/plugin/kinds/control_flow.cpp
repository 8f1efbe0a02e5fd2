// RUN: %{check_calls} %s %{cxx} %{link}
#include <cstdlib>

#include "both.h"

BOTH int many_returns(int n) {  // calls: 4 many_returns
  if (n == 0) return 10;
  for (int i = 0; i < n; ++i) {
    switch (n) {
      case 1:
        return 11;
      case 2:
        goto done;
      default:
        break;
    }
  }
  return 13;
done:
  return 12;
}

BOTH int computed_goto(int n) {  // calls: 2 computed_goto
  static void* const kTargets[] = {&&zero, &&one};
  goto* kTargets[n];
zero:
  return 0;
one:
  return 1;
}

BOTH int assembly_goto() {  // calls: 1 assembly_goto
  asm goto("" : : : : jumped);
  return 0;
jumped:
  return 1;
}

// The scope closes before the jump, so each round is a call, and none is nested.
BOTH int count_down(int n) {  // calls: 3 count_down
  if (n == 0) return 0;
  [[clang::musttail]] return count_down(n - 1);
}
// CHECK: enter main
// CHECK:   enter count_down
// CHECK-NEXT:   exit count_down
// CHECK-NEXT:   enter count_down
// CHECK-NEXT:   exit count_down
// CHECK-NEXT:   enter count_down
// CHECK-NEXT:   exit count_down

[[noreturn]] BOTH void leave() { std::exit(0); }  // calls: 1 leave
// CHECK-NEXT:   enter leave

BOTH int main() {  // calls: 1 main
  for (int n = 0; n < 4; ++n) REQUIRE(many_returns(n) == 10 + n);
  REQUIRE(computed_goto(0) == 0 && computed_goto(1) == 1 && assembly_goto() == 0);
  REQUIRE(count_down(2) == 0);
  leave();
}
