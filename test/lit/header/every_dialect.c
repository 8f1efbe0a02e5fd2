// The header compiles without a warning as C and as C++, with and without the plugin, and when it is disabled.
// DEFINE: %{strict} = %{includes} -O2 -Werror -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wundef -Wno-comment -c %s
// RUN: for disable in -UNEXUS_DISABLE -DNEXUS_DISABLE; do \
// RUN:   for cc in gcc clang "clang -fplugin=%{plugin}"; do \
// RUN:     for standard in c99 c2x; do \
// RUN:       $cc $disable -std=$standard %{strict} -Wdeclaration-after-statement || exit; \
// RUN:     done; \
// RUN:     for standard in c++11 c++14 c++17 c++20; do \
// RUN:       $cc $disable -xc++ -std=$standard %{strict} -Wold-style-cast -Wzero-as-null-pointer-constant || exit; \
// RUN:     done; \
// RUN:   done; \
// RUN: done
// Including it adds no warning of any kind about code.
// RUN: echo '#include <nexus/nexus.h>' > include.cpp && for level in -O0 -O2; do clang++ $level %{includes} -c include.cpp \
// RUN:   -Werror -Weverything -Wno-c++98-compat-pedantic -Wno-padded || exit; done
// Nor does it make a file need the runtime.
// RUN: for level in -O0 -Og -O2; do for compiler in "gcc -xc" g++ clang++; do $compiler $level %{includes} -c include.cpp && \
// RUN:   llvm-nm include.o | count 0 || exit; done; done
// RUN: gcc %{strict} -Wbad-function-cast -Wcast-qual -Wcast-align=strict -Wnull-dereference

// No glob selects the header's own functions.
// RUN: %{cxx} -xc++ -O2 -c %s '-fplugin-arg-nexus-'{trace,profile}'=*' -o globs.o && llvm-nm globs.o > symbols
// RUN: grep 'nexus.trace.*scopes' symbols && not grep -E 'nexus\.(trace|profile)\..*nexus_(detail|inline)' symbols

// Disabled, it needs no library and leaves nothing behind.
// RUN: %{cxx} -xc++ -O1 -DNEXUS_DISABLE %s -o disabled && ./disabled 2>&1 | count 0
// RUN: llvm-nm disabled | not grep -i nexus
// RUN: gcc %{includes} -DNEXUS_DISABLE %s -o disabled && ./disabled 2>&1 | count 0
#include <nexus/nexus.h>

NEXUS_PROFILE() static int plain(void) { return 0; }
NEXUS_PROFILE("a.pb", "hz=10") NEXUS_TRACE("emit") static int both(void) { return 0; }

static int scopes(void) {
  NEXUS_PROFILE_SCOPE();
  NEXUS_PROFILE_SCOPE("b.pb");
  NEXUS_PROFILE_SCOPE("c.pb", "hz=10", "timing=off");
  NEXUS_TRACE_SCOPE("outer");
  {
    NEXUS_TRACE_SCOPE("inner", "none");
    return 0;
  }
}

int main(void) {
#ifdef __cplusplus
  nexus::pause();
  nexus::resume();
  if (!nexus::flush() || nexus::carry(plain)() + nexus::carry([](int n) NEXUS_TRACE() { return n; })(0) != 0)
    return 1;
#else
  nexus_pause();
  nexus_resume();
  if (!nexus_flush()) return 1;
#endif
  return plain() + both() + scopes();
}
