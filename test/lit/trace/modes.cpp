// Each mode prints its own kind of line on stderr, in order with the program's output.
// RUN: %{cxx} -O2 %s %{link} -o app
// RUN: ./app 2> err
// RUN: FileCheck %s --match-full-lines --strict-whitespace --implicit-check-not='{{.}}' < err
// RUN: %{check_trace} err
// A text file holds the same lines.
// RUN: NEXUS_OPTIONS='trace_file=trace.log quiet' ./app 2> err
// RUN: FileCheck %s --check-prefix=FILE --match-full-lines --strict-whitespace --implicit-check-not='{{.}}' < trace.log
// RUN: %{check_trace} trace.log
// RUN: not grep enter err
#include <unistd.h>

#include <cstdio>

namespace ns {
struct Parser {
  [[nexus::trace("emit")]] static void parse() { std::fputs("parsing\n", stderr); }
};
}  // namespace ns

[[nexus::trace("none")]] void dormant() { ns::Parser::parse(); }
[[nexus::trace("NoEmit")]] void load_quietly() { dormant(); }
[[nexus::trace("Emit")]] void load() { load_quietly(); }

[[nexus::trace("EmitWithTimestamp")]] void step() {}
[[nexus::trace("timestamp")]] void iterate() { step(); }
[[nexus::trace]] void solve() { iterate(); }

int main() {
  std::fprintf(stderr, "thread %d\n", gettid());
  load();
  solve();
}

// clang-format off
//      CHECK:thread [[#TID:]]
// CHECK-NEXT:[[[#TID]]] enter load
// CHECK-NEXT:[[[#TID]]]   enter ns::Parser::parse
// CHECK-NEXT:parsing
// CHECK-NEXT:[[[#TID]]]   exit ns::Parser::parse
// CHECK-NEXT:[[[#TID]]] exit load
// CHECK-NEXT:[[[#TID]]] [{{([0-9]\.[0-9]{9})}}] enter solve
// CHECK-NEXT:[[[#TID]]] [{{[0-9.]+}}]   enter iterate
// CHECK-NEXT:[[[#TID]]] [{{[0-9.]+}}]     enter step
// CHECK-NEXT:[[[#TID]]] [{{[0-9.]+}}]     exit step ({{[0-9.]+[num]?s}})
// CHECK-NEXT:[[[#TID]]] [{{[0-9.]+}}]   exit iterate ({{[0-9.]+[num]?s}})
// CHECK-NEXT:[[[#TID]]] [{{[0-9.]+}}] exit solve ({{[0-9.]+[num]?s}})

//      FILE:[[[#TID:]]] enter load
// FILE-NEXT:[[[#TID]]]   enter ns::Parser::parse
// FILE-NEXT:[[[#TID]]]   exit ns::Parser::parse
// FILE-NEXT:[[[#TID]]] exit load
// FILE-NEXT:[[[#TID]]] [{{[0-9.]+}}] enter solve
// FILE-NEXT:[[[#TID]]] [{{[0-9.]+}}]   enter iterate
// FILE-NEXT:[[[#TID]]] [{{[0-9.]+}}]     enter step
// FILE-NEXT:[[[#TID]]] [{{[0-9.]+}}]     exit step ({{[0-9.]+[num]?s}})
// FILE-NEXT:[[[#TID]]] [{{[0-9.]+}}]   exit iterate ({{[0-9.]+[num]?s}})
// FILE-NEXT:[[[#TID]]] [{{[0-9.]+}}] exit solve ({{[0-9.]+[num]?s}})
