// A profile becomes a Perfetto trace in which each thread has the time that `top --threads` gives it, in its true order.
// RUN: %{cxx} -O2 %s %{link} && ./a.out && nexus convert frames.pb -o frames.pftrace
// RUN: nexus top --threads --json frames.pb > profile.json && nexus top --threads --json frames.pftrace > trace.json
// RUN: %{python} -c 'import json; a, b = ({row["name"]: row["total"] for row in json.load(open(f))["threads"]} \
// RUN:   for f in ("profile.json", "trace.json")); assert a == b and {"drawer", "loader"} <= set(a), (a, b)'
// RUN: %{check_trace} --events frames.pftrace > events && FileCheck %s < events
// RUN: FileCheck %s --check-prefix=TRACKS < events
// CHECK-NOT: enter draw{{$}}
// CHECK: enter update
// CHECK: enter draw{{$}}
// TRACKS-DAG: enter [blocked]
// TRACKS-DAG: function=frame #1 on drawer
// TRACKS-DAG: calls=2 thread=slow calls
// TRACKS: open=0
#include <pthread.h>

#include <thread>

#include "truth.h"

OWN_FRAME void update() { burn(30); }
OWN_FRAME void draw() { burn(31); }

[[nexus::profile("frames.pb", "clock=wall", "threads=all")]] void frame() {
  std::thread loader([] {
    pthread_setname_np(pthread_self(), "loader");
    burn(20);
  });
  update();
  usleep(30'000);
  draw();
  loader.join();
}

int main() {
  pthread_setname_np(pthread_self(), "drawer");
  frame();
  frame();
}
