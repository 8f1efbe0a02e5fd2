// Debug files come from a server that answers only after the program and its stderr have ended.
// REQUIRES: debuginfod
// RUN: %{cxx} -O2 -g %s %{link} -Wl,--build-id -o full && objcopy --strip-all full a.out
// RUN: %{python} %S/Inputs/slow_debuginfod.py full before.pb work.pb ./a.out
// RUN: %{judge} before.pb BEFORE && %{judge} work.pb
// BEFORE: share("a.out+0x* < work") > 0.9 and ms("encode") == 0
// EXPECT: share("mix < encode < work < main") > 0.9
#include "truth.h"

[[gnu::always_inline]] static inline void mix() { burn(40); }
OWN_FRAME static void encode() { mix(); }
[[nexus::profile]] OWN_FRAME void work() { encode(); }

int main() { work(); }
