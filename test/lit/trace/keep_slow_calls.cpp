// With trace_keep=slow the file has what all threads traced during the slow calls and nothing else, in flat memory.
// RUN: %{cxx} -O2 %s %{link} -o app
// RUN: for run in "t.pftrace 10000" "t.json 100" "t.log 100"; do set -- $run; \
// RUN:   NEXUS_OPTIONS="trace_file=$1 trace_keep=slow" ./app $2 2> err || exit; \
// RUN:   (nexus top --json slow.pb; %{check_trace} $1; cat err) | FileCheck %s || exit; \
// RUN: done
// On a busy machine a quick call can be slow too, so the profile tells how many were.
// CHECK: "kept":[[#KEPT:]]
// CHECK: calls=[[#KEPT]] throws=0 suspends=0 {{.*}} function=handle
// CHECK: calls=3 throws=0 suspends=0 {{.*}} function=help
// CHECK: calls=[[#KEPT]] throws=0 suspends=[[#KEPT]] {{.*}} function=serve
// CHECK: calls=[[#mul(KEPT, 1000)]] throws=0 suspends=0 {{.*}} function=step
// CHECK: total calls={{[0-9]+}} open=0 threads=4
// CHECK: events during [[#KEPT]] slow calls
//
// A slow call that the process dies in is kept.
// RUN: NEXUS_OPTIONS="trace_file=t.pftrace trace_keep=slow" %{await} sh -c "./app; true"
// RUN: %{check_trace} t.pftrace | FileCheck %s --check-prefix=DIES
// DIES: calls=1000 {{.*}} function=step
// DIES: open=0
//
// RUN: NEXUS_OPTIONS="trace_keep=slow profile=off" ./app 1 2>&1 | FileCheck %s --check-prefix=NONE --implicit-check-not=enter
// NONE: /dev/stderr: 0 events, since no call has reached a slower_than
#include <csignal>
#include <thread>

#include "collector.h"

[[nexus::trace]] OWN_FRAME void step() { spin(1); }
[[nexus::trace("emit")]] OWN_FRAME void help() { usleep(60'000); }
[[nexus::trace]] OWN_FRAME void between() { spin(1); }

[[nexus::profile("slow.pb", "slower_than=50ms")]] [[nexus::trace]] OWN_FRAME void handle(void (*rest)()) {
  for (int i = 0; i < 1000; ++i) step();
  rest();
}

long peak_kb() {
  std::ifstream status("/proc/" + std::to_string(collector_pid()) + "/status");
  std::string line;
  while (std::getline(status, line) && !line.starts_with("VmHWM:")) {
  }
  return std::stol(line.substr(6));
}

[[nexus::trace]] void serve(int rounds) {
  for (int slow = 0; slow < 3; ++slow) {
    for (int i = 0; i < rounds / 3; ++i, between()) handle([] {});
    handle([] { std::thread(help).join(); });
    between();
  }
}

int main(int argc, char** argv) {
  if (argc == 1) handle([] { usleep(60'000), raise(SIGKILL); });
  serve(std::stoi(argv[1]));
  // Ten million calls would take 160 MB.
  REQUIRE(peak_kb() < 110'000);
}
