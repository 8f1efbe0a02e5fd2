#include "collector/sources/perf_limits.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/system.h"

namespace nexus::collector {

Cpus cpus_of_thread(uint32_t tid) {
  // No kernel has more than 8,192 CPUs.
  cpu_set_t mask[8192 / CPU_SETSIZE];
  Cpus cpus;
  if (sched_getaffinity(static_cast<pid_t>(tid), sizeof mask, mask) != 0) return cpus;
  for (int cpu = 0, count = CPU_COUNT_S(sizeof mask, mask); std::ssize(cpus) < count; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask)) cpus.insert(cpu);
  }
  return cpus;
}

Cpus cpus_of_process(uint32_t pid) {
  const size_t online = online_cpus();
  Cpus cpus;
  std::error_code error;
  for (std::filesystem::directory_iterator task(absl::StrCat("/proc/", pid, "/task"), error), end;
       !error && task != end && cpus.size() < online; task.increment(error)) {
    if (uint32_t tid = 0; absl::SimpleAtoi(task->path().filename().string(), &tid))
      cpus.merge(cpus_of_thread(tid));
  }
  return cpus;
}

size_t online_cpus() { return static_cast<size_t>(sysconf(_SC_NPROCESSORS_ONLN)); }

uint64_t kernel_tick_ns() {
  timespec tick{};
  clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
  return std::clamp(static_cast<uint64_t>(tick.tv_nsec), base::kMillisecond, 10 * base::kMillisecond);
}

// The kernel counts the samples of each tick, and throttles an event as that count reaches its limit. Where the period
// does not divide the tick, some ticks have one sample more than others.
uint64_t shortest_perf_period_ns() {
  uint64_t limit_hz = 0;
  if (!absl::SimpleAtoi(base::read_whole("/proc/sys/kernel/perf_event_max_sample_rate").value_or(""),
                        &limit_hz))
    return 0;
  const uint64_t margin_hz = std::min(2 * base::kSecond / kernel_tick_ns(), limit_hz / 2);
  return base::kSecond / std::max<uint64_t>(limit_hz - margin_hz, 1);
}

size_t lockable_bytes() {
  rlimit limit{};
  getrlimit(RLIMIT_MEMLOCK, &limit);
  return geteuid() == 0 ? SIZE_MAX / 2 : std::min<size_t>(limit.rlim_cur, SIZE_MAX / 2);
}

}  // namespace nexus::collector
