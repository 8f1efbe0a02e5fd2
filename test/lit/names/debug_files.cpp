// Names are found wherever a build or a distribution has put them.
// REQUIRES: dwz
// DEFINE: %{whole} = ./a.out > truth && %{judge} work.pb
// DEFINE: %{symbols} = ./a.out && %{judge} work.pb SYMBOLS
// EXPECT: share("app::mix < app::encode < work < main") > 0.9
// EXPECT: all(s.lines[s.stack.index("app::encode")] == f"debug_files.cpp:{line:.0f}" for s in select("app::mix"))
// SYMBOLS: share("app::encode < work < main") > 0.9
// RUN: %{cxx} -O2 -gdwarf-4 %s %{link} -Wl,--build-id -o full
//
// dwz moves what two programs share into a third file, which is named by an absolute or a relative path.
// RUN: cp full a.out && cp full b.out && dwz -m common.debug -M $PWD/common.debug a.out b.out && %{whole}
// RUN: mkdir -p .debug .dwz && cp full a.out && cp full b.out && dwz -m .dwz/common -M ../.dwz/common a.out b.out
// RUN: objcopy --only-keep-debug --compress-debug-sections a.out .debug/a.debug
// RUN: objcopy --strip-all --add-gnu-debuglink=.debug/a.debug a.out && %{whole}
//
// A debug file may hold symbols only, and one of another build is not taken.
// RUN: objcopy --strip-debug full symbols.debug && objcopy --strip-all --add-gnu-debuglink=symbols.debug full a.out
// RUN: %{symbols}
// RUN: cp /bin/true symbols.debug && ./a.out && %{judge} work.pb UNNAMED
// Then each function is called after its address, and two of them are not one.
// UNNAMED: share("a.out+0x*") == 1 and ms("app::*") == 0
// UNNAMED: share(max(samples, key=lambda s: s.ms).stack[0]) > 0.9
// UNNAMED: all(len({name for name in s.stack if name.startswith("a.out+0x")}) >= 3 for s in samples if s.count > 5)
//
// MiniDebugInfo is a compressed file of symbols within the program.
// RUN: objcopy --strip-debug --only-keep-debug full mini && xz mini
// RUN: objcopy --strip-all --add-section .gnu_debugdata=mini.xz full a.out && %{symbols}
//
// Split DWARF is found from a remapped or a relative path, and in a package.
// RUN: mkdir objects bin && %{cxx} -O2 -g -gsplit-dwarf -fdebug-prefix-map=$PWD=/nowhere -c %s -o objects/main.o
// RUN: clang++ objects/main.o %{link} -o bin/a.out && ln -sf bin/a.out a.out && %{whole}
// RUN: llvm-dwp objects/main.dwo -o bin/a.out.dwp && rm objects/main.dwo && %{whole}
// RUN: rm bin/a.out.dwp && g++ -O2 -g -w -gsplit-dwarf -fdebug-prefix-map=$PWD=. %{includes} -c %s -o objects/gcc.o
// RUN: g++ objects/gcc.o -o bin/a.out && nexus run -o work.pb ./a.out > truth && %{judge} work.pb
#include "truth.h"

namespace app {
[[gnu::always_inline]] static inline void mix() { burn(40); }
OWN_FRAME static void encode() { mix(); }
constexpr int kLineOfCall = __LINE__ - 1;
}  // namespace app

[[nexus::profile]] OWN_FRAME void work() { app::encode(); }

int main() {
  tell("line", app::kLineOfCall);
  work();
  return fflush(stdout);
}
