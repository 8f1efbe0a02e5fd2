// NEXUS_OPTIONS overrides the attribute's mode, for all functions or by glob; the later item wins.
// RUN: %{cxx} -O2 %s %{link} -o app
// DEFINE: %{modes} = ./app 2>&1 | sed -nE 's/^\[[0-9]+\] \[.* enter (.*)/\1:timestamp/p; s/^\[[0-9]+\] +enter (.*)/\1:emit/p' | xargs echo modes
// RUN: %{modes} | FileCheck %s --match-full-lines --check-prefix=SOURCE
// RUN: NEXUS_OPTIONS='trace=emit' %{modes} | FileCheck %s --match-full-lines --check-prefix=EMIT
// RUN: NEXUS_OPTIONS='trace=EmitWithTimestamp' %{modes} | FileCheck %s --match-full-lines --check-prefix=TIMED
// RUN: NEXUS_OPTIONS='trace@db::*=timestamp' %{modes} | FileCheck %s --match-full-lines --check-prefix=GLOB
// RUN: NEXUS_OPTIONS='trace=none,trace@db::*=emit,trace@*::sca?=none' %{modes} | FileCheck %s --match-full-lines --check-prefix=LATER
// RUN: NEXUS_OPTIONS='trace@db::*=emit trace=none' ./app 2>&1 | count 0
// RUN: NEXUS_OPTIONS='trace=emitt' ./app 2>&1 | FileCheck %s --check-prefix=TYPO

// SOURCE: modes serve:timestamp db::query:emit
// EMIT: modes serve:emit db::query:emit db::Table::scan:emit
// TIMED: modes serve:timestamp db::query:timestamp db::Table::scan:timestamp
// GLOB: modes serve:timestamp db::query:timestamp db::Table::scan:timestamp
// LATER: modes db::query:emit
// TYPO: ignoring 'trace=emitt'{{.*}}did you mean 'emit'?
// TYPO-NEXT: ] [{{.*}}] enter serve

// With every point dormant there is no file, and no collector to miss.
// RUN: NEXUS_OPTIONS='trace=none trace_file=t.json collector=./missing' ./app 2>&1 | count 0
// RUN: test ! -e t.json

namespace db {
struct Table {
  [[nexus::trace("none")]] static void scan() {}
};
[[nexus::trace("emit")]] void query() { Table::scan(); }
}  // namespace db

[[nexus::trace]] void serve() { db::query(); }

int main() { serve(); }
