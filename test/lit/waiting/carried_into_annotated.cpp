// Carried work stays carried inside another annotated function, so every report can part it from the caller's wait. Work
// that its own call runs is not carried.
// RUN: %{cxx} -O2 %s %{link} && ./a.out > truth 2> said && %{judge} both.pb
// EXPECT: near(ms(scope="inside"), stat("total_ns", "request") / 1e6, 0.1)
// EXPECT: ms("on_worker", scope="carried", function="resize") > 150 and ms("on_worker", scope="inside") == 0
// EXPECT: ms("in_place") == ms("in_place", scope="inside") > 70
// RUN: nexus top both.pb >> said && nexus diff both.pb both.pb >> said && nexus flame both.pb -o both.svg
// RUN: cat said both.svg | FileCheck %s
// CHECK: both.pb: 3 calls ({{[0-9.]+m?s}} in request, {{[0-9.]+m?s}} in resize), {{[0-9]+}} samples
// CHECK-SAME: of wall time: {{[0-9.]+m?s}} inside, {{[0-9.]+m?s}} carried)
// CHECK: By scope: inside {{.*}}, carried
// CHECK: | of which inside
// CHECK-NEXT: | of which carried
// CHECK: · inside {{.*}}, carried
// RUN: NEXUS_OPTIONS=slower_than=1ms ./a.out > truth && %{judge} both.pb
#include <nexus/nexus.h>

#include <thread>

#include "truth.h"

OWN_FRAME void on_worker() { usleep(200'000); }
OWN_FRAME void in_place() { usleep(100'000); }

[[nexus::profile("both.pb", "clock=wall")]] OWN_FRAME void resize(void (*work)()) { work(); }

[[nexus::profile("both.pb", "clock=wall")]] OWN_FRAME void request() {
  std::thread(nexus::carry([] { resize(on_worker); })).join();
  nexus::carry([] { resize(in_place); })();
}

int main() { request(); }
