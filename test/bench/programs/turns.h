// For programs that are compared turn by turn: each line of input names a case, and is answered with the
// nanoseconds that elapsed while it ran once. At the end, the file that CLOCKS names gets the CPU time of the process.
#pragma once

#include <sched.h>

#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <string>

using Cases = std::map<std::string, std::function<uint64_t()>>;

inline uint64_t cpu_ns() {
  timespec time{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return (static_cast<uint64_t>(time.tv_sec) * 1'000'000'000) + static_cast<uint64_t>(time.tv_nsec);
}

inline void move_to_core() {
  cpu_set_t core{};
  CPU_SET(std::stoul(std::getenv("CORE")), &core);
  sched_setaffinity(0, sizeof core, &core);
}

// `set_running` is told when a turn begins and ends.
inline void take_turns(const Cases& cases, const std::function<void(bool)>& set_running = [](bool) {}) {
  // What a first call starts, such as the collector, stays free to run on any core.
  for (const auto& [name, work] : cases) work();
  move_to_core();

  std::cout << "ready\n" << std::flush;
  for (std::string name; std::getline(std::cin, name);) {
    const auto& work = cases.at(name);
    set_running(true);
    const auto start = std::chrono::steady_clock::now();
    const uint64_t result = work();
    const std::chrono::nanoseconds elapsed = std::chrono::steady_clock::now() - start;
    set_running(false);
    std::cout << elapsed.count() << ' ' << result << '\n' << std::flush;
  }
  if (const char* const path = std::getenv("CLOCKS")) std::ofstream(path) << cpu_ns() << '\n';
}
