// DEFINE: %{flags} = -- -std=c++20 -isystem %S/Inputs
// RUN: not nexus-rewrite -o copy %s %{flags} 2>&1 | FileCheck %s --implicit-check-not=error: --implicit-check-not=warning:
// RUN: not test -e copy

// What only a glob asks for is passed over with a warning, and the copy builds.
// RUN: nexus-rewrite --trace '*' --compile g++ -std=c++20 -DPLAIN -c %s 2>&1 | FileCheck %s --check-prefix=GLOB
// GLOB: warning: nexus-rewrite cannot trace 'constant': it is constexpr
// GLOB: warning: nexus-rewrite cannot trace 'lambda@{{[0-9]+}}': it is constexpr
#include "../plugin/Inputs/task.h"

#ifdef PLAIN
#define TRACED
#else
#define TRACED [[nexus::trace]]
#include <shop/price.h>
// CHECK: price.h:{{.*}} error: nexus-rewrite cannot profile 'shop::with_tax': it is in a system header
// CHECK: price.h:{{.*}} error: nexus-rewrite cannot trace 'shop::with_tax': it is in a system header

TRACED int jump(int n) { [[clang::musttail]] return jump(n); }
// CHECK: shortfalls.cpp:[[#@LINE-1]]:12: error: nexus-rewrite cannot trace 'jump': it has a musttail call
#endif

TRACED constexpr int constant() { return 1; }
// CHECK: error: {{.*}} 'constant': it is constexpr
constexpr auto kLambda = [] { return constant(); };
static_assert(kLambda() == 1);

TRACED Task coroutine() { co_return; }
// CHECK: error: {{.*}} 'coroutine': it is a coroutine

#define DEFINE(name) \
  TRACED void name() {}
DEFINE(generated)
// CHECK: error: {{.*}} 'generated': its body comes from a macro

struct Holder {
  TRACED Holder() : number(1) {}
  // CHECK: warning: the member initializers of 'Holder::Holder' run outside its scope
  TRACED virtual ~Holder() = default;
  // CHECK: error: {{.*}} 'Holder::~Holder': it is defaulted
  int number;
};
