// The probe, built for aarch64 and run under emulation against this machine's collector.
// REQUIRES: x86_64, lld, qemu-aarch64
// DEFINE: %{arm} = --target=aarch64-linux-gnu -march=armv8.3-a -mbranch-protection=pac-ret -fuse-ld=lld \
// DEFINE:   -Wno-unused-command-line-argument
// DEFINE: %{qemu} = qemu-aarch64 -cpu max,pauth-impdef=on -L /usr/aarch64-linux-gnu
// RUN: printf '#include "%%s"\n' %{source}/runtime/options/*.cpp > options.cc
// RUN: printf '#include "%%s"\n' %{source}/runtime/probe/*/*.cpp > probe.cc
// RUN: clang++ %{arm} -std=c++20 -O2 -fPIC -shared -nostdlib++ -fno-exceptions -fno-threadsafe-statics -Wall -Wextra \
// RUN:   -Werror -Wl,-z,now,--no-undefined -I%{source}/runtime %{includes} -DNEXUS_BUILT_PREFIX='"%{build}"' \
// RUN:   *.cc -o libnexus_rt.so
// RUN: %{cxx} %{arm} -O2 -g %s -momit-leaf-frame-pointer -L. -lnexus_rt -Wl,-rpath,$PWD
// RUN: NEXUS_OPTIONS=trace_file=trace.txt %{qemu} ./a.out > truth && %{judge} work.pb
// EXPECT: signed == 1 and stat("calls") == 2 and near(ms(), cpu, 0.1) and near(stat("total_ns") / 1e6, wall, 0.05)
// EXPECT: near(ms("bare_leaf < calls_leaf < work < main"), 300, 0.15) and ms("bare_leaf") == ms("bare_leaf < calls_leaf")
// EXPECT: near(ms("sorts < work < main"), 300, 0.15) and ms("compare", "qsort*", "sorts") > 0
// EXPECT: ms("leaf_without_table") == ms("leaf_without_table < without_table", "work < main") > 40
// EXPECT: share("work < main") > 0.97
// RUN: FileCheck %s < trace.txt
// CHECK-COUNT-2: exit calls_leaf ({{[0-9.]+m?s}})
//
// The unwinder's own tests, with GoogleTest built from its sources.
// RUN: clang++ %{arm} -std=c++20 -O0 -I%{source}/runtime -I/usr/src/googletest/googletest{,/include} \
// RUN:   %{source}/test/unit/probe/unwinder_test.cpp /usr/src/googletest/googletest/src/gtest{-all,_main}.cc -o unit
// RUN: %{qemu} ./unit
#include <cstdint>
#include <cstring>

#include "truth.h"

// Its caller is in the link register alone.
extern "C" void bare_leaf(long rounds);
extern "C" void without_table(long rounds);
#ifdef __aarch64__
asm(R"(
  .text
  .type bare_leaf, %function
bare_leaf:
  .cfi_startproc
  subs x0, x0, 1
  b.ne bare_leaf
  ret
  .cfi_endproc
  .size bare_leaf, . - bare_leaf

without_table:
  paciasp
  stp x29, x30, [sp, -32]!
  sub sp, sp, 4096
  mov x29, 1
  bl leaf_without_table
  add sp, sp, 4096
  ldp x29, x30, [sp], 32
  autiasp
  ret
leaf_without_table:
  subs x0, x0, 1
  b.ne leaf_without_table
  ret
)");
#endif

[[nexus::trace]] OWN_FRAME void calls_leaf() {
  for (const double end = thread_ms() + 150; thread_ms() < end;) bare_leaf(1'000'000);
}

OWN_FRAME int compare(const void* a, const void* b) { return memcmp(a, b, 4); }
OWN_FRAME void sorts() {
  static long numbers[2000];
  for (const double end = thread_ms() + 150; thread_ms() < end;) {
    for (long& number : numbers) number = random();
    qsort(numbers, 2000, sizeof(long), compare);
  }
}

double cpu = 0;
double wall = 0;

[[nexus::profile]] OWN_FRAME void work() {
  cpu -= thread_ms();
  wall -= wall_ms();
  calls_leaf();
  sorts();
  repeat_for(40, [] { without_table(1'000'000); });
  cpu += thread_ms();
  wall += wall_ms();
}

// A signature is all zero once in 128 times, so one of several must show.
OWN_FRAME bool signs_return_addresses(int depth) {
  return static_cast<const uint64_t*>(__builtin_frame_address(0))[1] >> 48 != 0 ||
         (depth > 0 && signs_return_addresses(depth - 1));
}

int main() {
  tell("signed", signs_return_addresses(8) ? 1 : 0);
  work();
  work();
  tell("cpu", cpu);
  tell("wall", wall);
}
