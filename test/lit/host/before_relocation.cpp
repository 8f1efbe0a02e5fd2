// What an ifunc resolver calls runs unharmed however it was selected and linked, and its later calls are counted.
// REQUIRES: lld
// DEFINE: %{build_each} = for how in "-DBY_ATTRIBUTE" "-DBY_SCOPE" "-fplugin-arg-nexus-profile=* -fplugin-arg-nexus-trace=*"; do
// DEFINE: %{runs} = NEXUS_OPTIONS='trace=none profile=off' ./a.out && rm -f *.pb && ./a.out && %{calls} *.pb | grep -x '2 helper'
// RUN: for linker in bfd lld; do %{build_each} flags="-O2 -fuse-ld=$linker -fplugin-arg-nexus-debug=verify"; set -f; \
// RUN:   %{cxx} $flags $how %s %{link} && set +f && %{runs} || exit; set -f; \
// RUN:   %{cxx} $flags $how -static %s %{link} && set +f && %{runs} || exit; set -f; \
// RUN:   %{cxx} $flags $how -shared -fPIC -Wl,-z,now %s %{link} -o libearly.so && set +f && \
// RUN:   clang -x c /dev/null -L. -learly -Wl,-rpath,. && %{runs} || exit; done; done
// The runtime is loaded together with such a library.
// RUN: clang -O2 %S/Inputs/open_and_run.c && %{runs}
// RUN: g++ -O2 -DBY_SCOPE %{includes} %s %{link} && %{runs}
// RUN: %{cxx} -O2 '-fplugin-arg-nexus-trace=*' -fplugin-arg-nexus-skip-inlined %s %{link} && ./a.out 2>&1 | grep -c 'enter helper' | grep -x 2
// RUN: %{cxx} -O2 -static -fstack-protector-strong '-fplugin-arg-nexus-trace=*' %s %{link} && ./a.out
#include <nexus/nexus.h>

namespace {
volatile int answer = 42;
}

#ifdef BY_ATTRIBUTE
[[nexus::profile, nexus::trace]]
#endif
[[gnu::noinline, gnu::visibility("hidden")]] int
helper() {
#ifdef BY_SCOPE
  NEXUS_PROFILE_SCOPE();
  NEXUS_TRACE_SCOPE("helper");
#endif
  return answer;
}

static int right() { return 0; }
static int wrong() { return 1; }
using Choice = int (*)();
extern "C" Choice resolve() { return helper() == 42 ? right : wrong; }
[[gnu::ifunc("resolve")]] int chosen();
// Its address makes the loader call the resolver amid the other relocations.
int (*volatile pointer)() = chosen;

int main() { return helper() + helper() == 84 ? pointer() : 1; }
