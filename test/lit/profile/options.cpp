// RUN: %{cxx} -O2 %s %{link}
// A bad item gets one warning, and the rest hold.
// RUN: NEXUS_OPTIONS='hertz=5,treads=all hz=0 hz@db::*=50 profile@other=off' ./a.out 2>&1 | FileCheck %s
// CHECK: hertz
// CHECK-NEXT: treads{{.*}}'threads'
// CHECK-NEXT: hz=0{{.*}}1 to 20000
// CHECK-NEXT: query.pb: 1 call
// CHECK-NEXT: fast.pb: 1 call
// CHECK-NOT: nexus
// RUN: not test -e other.pb && %{judge} query.pb SLOW && %{judge} fast.pb FAST
// A low rate holds beside a higher one.
// SLOW: 17 <= count() <= 23 and near(ms(), 400, 0.15)
// FAST: count() >= 20
//
// RUN: NEXUS_OPTIONS='hz=20 profile=off profile@db::*=on' ./a.out && %{judge} query.pb ALONE
// ALONE: 6 <= count() <= 10 and near(ms(), 400, 0.2)
//
// RUN: rm *.pb && NEXUS_OPTIONS='profile=off debug=log' ./a.out 2>&1 | FileCheck %s --check-prefix=OFF
// RUN: not ls *.pb
// OFF-NOT: collector
// OFF: profile db::query: dormant
// OFF-NOT: collector
//
// RUN: NEXUS_OPTIONS='help profile=off' ./a.out 2>&1 | FileCheck %s --check-prefix=HELP
// HELP: hz[@GLOB] (auto; 1 to 20000): samples per second and thread
// HELP: max_depth (256
#include "truth.h"

namespace db {
[[nexus::profile("hz=2000")]] void query() { burn(400); }
}  // namespace db
[[nexus::profile]] void fast() { burn(100); }
[[nexus::profile]] void other() {}

int main() {
  db::query();
  fast();
  other();
}
