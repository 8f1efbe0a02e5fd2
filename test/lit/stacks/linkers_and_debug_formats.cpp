// REQUIRES: gold, lld
// RUN: %{cxx} -O2 -g -fPIC -c %s -o main.o
// DEFINE: %{check} = ./a.out > truth && %{judge} work.pb
// EXPECT: near(ms("inlined < ns::hot<int> < work < main"), 60, 0.15) and ms("[incomplete]") < 5
// EXPECT: all(s.lines[s.stack.index("work")].endswith(f".cpp:{line:.0f}") for s in select("ns::hot<int>"))
// EXPECT: ms("ns::with_lambda(*)::*operator()<*>") > 5 and ms("_Z*") == 0
// RUN: clang++ main.o %{link} -fuse-ld=bfd -pie && %{check}
// RUN: clang++ main.o %{link} -fuse-ld=gold -no-pie && %{check}
// RUN: clang++ main.o %{link} -fuse-ld=lld -pie && %{check}
// RUN: clang++ main.o %{link} -fuse-ld=lld -no-pie && %{check}
// RUN: clang++ main.o %{link} -static && %{check}
// RUN: clang++ main.o %{build}/lib/libnexus_rt.a -static-pie && %{check}
// RUN: clang++ main.o %{link} && llvm-objcopy --only-keep-debug a.out a.debug
// RUN: llvm-objcopy --strip-all --add-gnu-debuglink=a.debug a.out && %{check}
// RUN: %{cxx} -O2 -g -gsplit-dwarf -c %s -o split.o && clang++ split.o %{link} && %{check}
//
// With no names at all, the annotated function is still there.
// RUN: clang++ main.o %{link} -s && ./a.out && %{judge} work.pb STRIPPED
// STRIPPED: share("work < a.out+0x* < __libc_start_call_main") == 1 and ms("ns::*") == 0
#include <vector>

#include "truth.h"

[[gnu::always_inline]] inline void inlined() { burn(60); }

namespace ns {
struct Item {};

template <class T>
OWN_FRAME void hot(T /*value*/) {
  inlined();
}

OWN_FRAME void with_lambda(const std::vector<Item>& items) {
  [](auto& /*item*/) { burn(20); }(items[0]);
}
}  // namespace ns

[[nexus::profile]] OWN_FRAME void work() { ns::hot(1), ns::with_lambda(std::vector<ns::Item>(1)); }
constexpr int kLineOfCall = __LINE__ - 1;

int main() {
  tell("line", kLineOfCall);
  work();
}
