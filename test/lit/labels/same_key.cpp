// Calls within each other may have the same key, and a key may be one of Nexus's own.
// RUN: %{cxx} -O2 %s %{link} && ./a.out
// A row's sampled time includes the calls within it, whichever values those have.
// RUN: nexus top --by path nested.pb | FileCheck %s --check-prefix=NESTED --implicit-check-not='handle /part'
// NESTED-DAG: {{ (1[6-9].|2[0-4].)\.[0-9]+}}ms handle /same
// NESTED-DAG: {{ (1[6-9].|2[0-4].)\.[0-9]+}}ms handle /whole
// NESTED-DAG: {{ 1[2-8].\.[0-9]+}}ms parse /same
// NESTED-DAG: {{ 1[2-8].\.[0-9]+}}ms parse /part
// RUN: nexus top --label path=/whole nested.pb | grep -E '^Total: (1[6-9].|2[0-4].)\.[0-9]+ms'
// RUN: nexus diff nested.pb nested.pb --by path | FileCheck %s --check-prefix=DIFF
// DIFF: | `handle` | `/whole` | `cpu` | {{(1[6-9].|2[0-4].)\.[0-9]+}}ms |

// A function that writes another file does not replace a file's own label.
// RUN: %{judge} outer.pb
// EXPECT: ms(id=1, table="users") == ms(table="users") > 20

// RUN: nexus top --by state outer.pb | FileCheck %s --check-prefix=STATE
// STATE: outer 2
// RUN: nexus diff outer.pb outer.pb --by state --label state=2 2>&1 | FileCheck %s --check-prefix=BOTH --implicit-check-not=nothing
// BOTH: | Function | `user.state` |
// RUN: nexus top --label state=2 outer.pb 2>&1 | FileCheck %s --check-prefix=LABEL --implicit-check-not=nothing
// LABEL: inner
// RUN: nexus top --by thread outer.pb 2>&1 | FileCheck %s --check-prefix=THREAD
// THREAD: 'thread' is Nexus's own label; the program's is 'user.thread'
#include "truth.h"

[[nexus::profile("nested.pb", "label=path")]] void parse(const char* path) { burn(150); }
[[nexus::profile("nested.pb", "label=path")]] void handle(const char* path, const char* part) {
  parse(part);
  burn(50);
}

[[nexus::profile("inner.pb", "label=id", "label=table")]] void inner(int id, const char* table) { burn(50); }
[[nexus::profile("outer.pb", "label=id", "label=state", "label=thread")]] void outer(int id, int state,
                                                                                     int thread) {
  inner(id + 100, "users");
}

int main() {
  handle("/same", "/same");
  handle("/whole", "/part");
  outer(1, 2, 3);
}
