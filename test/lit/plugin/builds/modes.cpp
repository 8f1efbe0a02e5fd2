// However the program is built, each function is instrumented exactly once.
// REQUIRES: ccache
// DEFINE: %{globs} = -fplugin-arg-nexus-trace=by_glob -fplugin-arg-nexus-profile=by_glob
// DEFINE: %{compile} = %{cxx} %{globs} -O2

// RUN: %{compile} %s %{link} -flto && %{check_calls} %s
// RUN: %{compile} %s %{link} -flto=thin && %{check_calls} %s
// RUN: %{compile} %s %{link} -fno-exceptions -fno-rtti && %{check_calls} %s
// RUN: %{compile} %s %{link} -save-temps -fplugin-arg-nexus-skip-inlined && %{check_calls} %s
// RUN: %{compile} %s %{link} -save-temps -flto=thin && %{check_calls} %s
// RUN: %{compile} %s -S -emit-llvm -o twice.ll && %{compile} twice.ll %{link} && %{check_calls} %s

// RUN: %{compile} -pthread -c -x c++-header %S/../Inputs/shared.h -fpch-instantiate-templates -o shared.pch
// RUN: %{compile} -include-pch shared.pch %s %{link} && %{check_calls} %s

// A file that has no attribute of its own still instruments those of the precompiled header.
// RUN: echo 'int main() { return use_shared(0) - 2; }' > bare.cpp
// RUN: %{cxx} -O2 -include-pch shared.pch bare.cpp %{link} && ./a.out 2>&1 | grep -c ' enter ' | grep -x 2

// A compiler cache tells the plugin's arguments apart, and serves what it has seen.
// RUN: export CCACHE_DIR=$PWD/cache
// RUN: ccache %{compile} -fplugin-arg-nexus-disable -c %s -o cached.o
// RUN: ccache %{compile} -c %s -o cached.o && rm cached.o && ccache %{compile} -c %s -o cached.o
// RUN: ccache --print-stats | grep -x 'cache_miss.2'
// RUN: clang++ cached.o %{link} && %{check_calls} %s
#include "../Inputs/shared.h"

// calls: 3 shared_inline
// calls: 3 shared_template

int by_glob(int n) { return use_shared(n); }  // calls: 3 by_glob

BOTH int main() {  // calls: 1 main
  for (int i = 0; i < 3; ++i) REQUIRE(by_glob(i) == i + 2);
}
