// The collector and its watcher do not inherit the pinning or real-time priority of the thread that starts them.
// RUN: %{cxx} -O2 %s %{link} && ./a.out
#include <sched.h>

#include <filesystem>

#include "collector.h"

[[nexus::profile("clock=wall")]] void work() {}

int main() {
  cpu_set_t at_start{};
  cpu_set_t one{};
  sched_getaffinity(0, sizeof at_start, &at_start);
  CPU_SET(sched_getcpu(), &one);
  REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
  // Only some users may.
  const sched_param priority{1};
  const int policy = sched_setscheduler(0, SCHED_FIFO, &priority) == 0 ? SCHED_FIFO : sched_getscheduler(0);
  work();

  for (const auto& task :
       std::filesystem::directory_iterator("/proc/" + std::to_string(collector_pid()) + "/task")) {
    const pid_t helper = std::stoi(task.path().filename());
    cpu_set_t cpus{};
    REQUIRE(sched_getaffinity(helper, sizeof cpus, &cpus) == 0 && CPU_EQUAL(&cpus, &at_start));
    REQUIRE(sched_getscheduler(helper) != SCHED_FIFO);
  }
  cpu_set_t own{};
  REQUIRE(sched_getaffinity(0, sizeof own, &own) == 0 && CPU_EQUAL(&own, &one));
  REQUIRE(sched_getscheduler(0) == policy);
}
