// The Rust symbols are those that rustc writes, in its legacy and its v0 mangling.
// RUN: %{cxx} -O2 %s %{link} && ./a.out && %{judge} work.pb
// EXPECT: ms("<r::geo::Sq<T> as r::geo::Area>::area < work") > 0 and ms("<r::geo::Sq<u8> as r::geo::Area>::area < work") > 0
// EXPECT: ms("r::größe::{{closure}} < work") > 0
// A name that cannot be demangled stays whole, and so does one that only looks as if it had a suffix.
// EXPECT: ms("_Z3foo!.bar.baz < work") > 0 and ms("_Rest.of.it < work") > 0 and ms("main.partition < work") > 0
// EXPECT: ms("in_c < work") > 0 and ms("in_c.*") == 0
// LLVM cannot read the return type of this one from GCC.
// EXPECT: ms("std::__fill_a1<unsigned long*, unsigned long> < work") > 0
#include "truth.h"

#define FUNCTION(name, symbol) \
  void name() asm(symbol);     \
  OWN_FRAME void name() { burn(25); }

FUNCTION(legacy,
         "_ZN52_$LT$r..geo..Sq$LT$T$GT$$u20$as$u20$r..geo..Area$GT$4area17h418a89055ede3e52E.llvm.123")
FUNCTION(v0, "_RNvXNtCs2OpA4fNwd7R_1r3geoINtB2_2SqhENtB2_4Area4areaB4_")
FUNCTION(closure, "_ZN1r13gr$uf6$$udf$e28_$u7b$$u7b$closure$u7d$$u7d$17h0123456789abcdefE")
FUNCTION(damaged, "_Z3foo!.bar.baz")
FUNCTION(not_rust, "_Rest.of.it")
FUNCTION(go, "main.partition")
FUNCTION(copy, "in_c.constprop.0.isra.0")
FUNCTION(fill,
         "_ZSt9__fill_a1IPmmEN9__gnu_cxx11__enable_ifIXsrSt11__is_scalarIT0_E7__valueEvE6__typeET_S8_RKS4_")

[[nexus::profile]] OWN_FRAME void work() {
  legacy();
  v0();
  closure();
  damaged();
  not_rust();
  go();
  copy();
  fill();
}

int main() { work(); }
