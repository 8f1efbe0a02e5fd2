// speedscope opens the JSON, names the thread, and finds the right time for each function.
// REQUIRES: browser
// RUN: %{cxx} -O2 %s %{link} -o app
// RUN: NEXUS_OPTIONS=trace_file=t.json ./app
// RUN: node %S/Inputs/speedscope.mjs t.json screenshot.png > shown
// RUN: %{check_trace} t.json | cat - shown | FileCheck %s

// CHECK: total_ns=[[#LOAD:]] function=load<"quoted">
// CHECK: total_ns=[[#PARSE:]] function=parse
// CHECK: profile: app (pid {{[0-9]+}}), loader (tid {{[0-9]+}})
// CHECK-NEXT: total_ns=[[#LOAD]] load<"quoted">
// CHECK-NEXT: total_ns=[[#PARSE]] parse
// CHECK-NEXT: 0 complaints
#include <nexus/nexus.h>
#include <pthread.h>
#include <unistd.h>

#include <thread>

[[nexus::trace]] void parse(int round) {
  usleep(2'000);
  if (round == 3) throw round;
}

int main() {
  std::thread([] {
    pthread_setname_np(pthread_self(), "loader");
    NEXUS_TRACE_SCOPE("load<\"quoted\">");
    for (int round = 0; round < 10; ++round) {
      try {
        parse(round);
      } catch (int) {
      }
      usleep(1'000);
    }
  }).join();
}
