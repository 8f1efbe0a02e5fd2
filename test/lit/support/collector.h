// How a test program finds its collector and the memory that it shares with it.
#pragma once

#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <string>

#include "truth.h"
#include "wire/header.h"

// The first part, which starts with the header.
struct SharedMemory {
  char* start;
  char* end;
};

inline SharedMemory shared_memory() {
  FILE* maps = fopen("/proc/self/maps", "r");
  REQUIRE(maps != nullptr);
  char line[512];
  while (fgets(line, sizeof line, maps) != nullptr &&
         (strstr(line, "memfd:nexus") == nullptr || strstr(line, " 00000000 ") == nullptr)) {
  }
  fclose(maps);
  REQUIRE(strstr(line, "memfd:nexus") != nullptr);
  char* rest = nullptr;
  auto* start = reinterpret_cast<char*>(strtoull(line, &rest, 16));
  return {start, reinterpret_cast<char*>(strtoull(rest + 1, nullptr, 16))};
}

inline pid_t collector_pid() {
  const auto pid =
      static_cast<pid_t>(reinterpret_cast<nexus::wire::Header*>(shared_memory().start)->collector_pid);
  REQUIRE(pid > 1);
  return pid;
}

// Whether it is ready to sample from outside.
inline bool collector_has_rings() {
  std::ifstream maps("/proc/" + std::to_string(collector_pid()) + "/maps");
  REQUIRE(maps.is_open());
  for (std::string line; std::getline(maps, line);) {
    if (line.find("perf_event") != std::string::npos) return true;
  }
  return false;
}
