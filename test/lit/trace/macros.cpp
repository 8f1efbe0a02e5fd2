// NEXUS_TRACE is the attribute; NEXUS_TRACE_SCOPE traces the rest of a block, with any compiler and no plugin.
// RUN: %{cxx} -O2 %s %{link} -o app
// RUN: ./app 2>&1 | FileCheck %s --strict-whitespace --check-prefixes=CHECK,PLUGIN
// RUN: g++ -std=c++17 -O2 -Wall -Werror %{includes} %s %{link} -o gcc-app
// RUN: ./gcc-app 2>&1 | FileCheck %s --strict-whitespace --implicit-check-not=lambda
// RUN: NEXUS_OPTIONS='trace=none trace@detail=emit' ./gcc-app 2>&1 | FileCheck %s --check-prefix=WOKEN
// RUN: %{cxx} -O2 -DNEXUS_DISABLE %s -o disabled
// RUN: ./disabled 2>&1 | count 0
#include <nexus/nexus.h>

int main() {
  // CHECK: ] [{{.*}}] enter whole run
  NEXUS_TRACE_SCOPE("whole run");
  try {
    // CHECK-NEXT: ]   enter attempt
    NEXUS_TRACE_SCOPE("attempt", "emit");
    // WOKEN: {{^\[[0-9]+\]}} enter detail
    // WOKEN-NEXT: throw detail
    NEXUS_TRACE_SCOPE("detail", "none");
    // PLUGIN-NEXT: ]     enter main::lambda@[[#@LINE+2]]
    // PLUGIN-NEXT: ]     exit main::lambda@[[#@LINE+1]]
    []() NEXUS_TRACE("emit") {}();
    // CHECK-NEXT: ]   throw attempt
    throw 1;
  } catch (int) {
  }
  // CHECK-NEXT: ] exit whole run (
}
