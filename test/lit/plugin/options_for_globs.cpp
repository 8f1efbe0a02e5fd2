// Options reach the functions that profile globs select, and neither an attribute's function nor a trace.
// RUN: %{cxx} -O2 %s %{link} -fplugin-arg-nexus-profile='db::*' -fplugin-arg-nexus-trace=db::get \
// RUN:   -fplugin-arg-nexus-options='slow.pb, slower_than=1h' -fplugin-arg-nexus-options=hz=100 -o with-clang
// RUN: nexus-rewrite --profile 'db::*' --trace db::get --options 'slow.pb slower_than=1h' --options=hz=100 \
// RUN:   --compile g++ -O2 %s %{link} -o with-gcc
// RUN: for program in with-clang with-gcc; do rm -f *.pb && ./$program 2>&1 | grep 'enter db::get' && \
// RUN:   { ls *.pb && go tool pprof -comments slow.pb && go tool pprof -comments own.pb; } | FileCheck %s || exit; done
// CHECK:      own.pb
// CHECK-NEXT: slow.pb
// CHECK-DAG:  calls=2 kept=0 {{.*}} function=db::get
// CHECK-DAG:  calls=1 kept=0 {{.*}} function=db::put
// CHECK:      calls=1 total_ns={{.*}} function=db::own
namespace db {
void get() {}
void put() {}
[[nexus::profile]] void own() {}
}  // namespace db

int main() {
  db::get();
  db::get();
  db::put();
  db::own();
}
