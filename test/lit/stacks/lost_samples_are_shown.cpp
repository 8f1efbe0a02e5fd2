// Samples that find no room while the collector stands still are [lost] in the profile of the call that they belong to,
// though that call has ended, or its thread, or the process, before the collector is back.
// RUN: %{cxx} -O2 %s %{link}
// RUN: for end in returns ends_thread dies; do \
// RUN:   NEXUS_OPTIONS='quiet hz=20000' %{await} sh -c "./a.out $end > truth; true" && %{judge} work.pb || exit; \
// RUN: done
// EXPECT: near(ms(), cpu, 0.08) and ms("[lost]") > cpu / 2 and ms("compute") > 0
// REQUIRES: perf
#include <csignal>
#include <string_view>
#include <thread>

#include "collector.h"

OWN_FRAME double compute() { return burn(500); }

[[nexus::profile("work.pb", "threads=caller")]] void work(bool computes) {
  if (computes) tell("cpu", compute());
}

void outrun_collector() {
  work(false);
  kill(collector_pid(), SIGSTOP);
  work(true);
}

int main(int /*argc*/, char** argv) {
  const std::string_view end = argv[1];
  if (end == "ends_thread") {
    std::thread(outrun_collector).join();
  } else {
    outrun_collector();
  }
  if (end == "returns") burn(100);
  kill(collector_pid(), SIGCONT);
  if (end == "dies") raise(SIGKILL);
}
