// The line at exit never adds up the times of functions, whose calls may lie within each other.
// RUN: %{cxx} -O2 %s %{link} && ./a.out 2>&1 | FileCheck %s
// CHECK: all.pb: 5 calls ({{[0-9.]+m?s}} in load, {{[0-9.]+m?s}} in parse, {{[0-9.]+m?s}} in scan, 2 more functions), {{[0-9]+}} sample
#include "truth.h"

[[nexus::profile("all.pb")]] void peek() { burn(5); }
[[nexus::profile("all.pb")]] void next() {
  burn(5);
  peek();
}
[[nexus::profile("all.pb")]] void scan() {
  burn(5);
  next();
}
[[nexus::profile("all.pb")]] void parse() {
  burn(5);
  scan();
}
[[nexus::profile("all.pb")]] void load() {
  burn(5);
  parse();
}

int main() { load(); }
