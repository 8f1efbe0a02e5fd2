// Lets a test look at its own collector: the process that has its trace file open.
#pragma once

#include <nexus/nexus.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

inline pid_t collector_writing(const char* trace_file) {
  namespace fs = std::filesystem;
  nexus::flush();
  const fs::path wanted = fs::canonical(trace_file);
  std::error_code error;  // Processes come and go, and some are another user's.
  for (const fs::path process : fs::directory_iterator("/proc")) {
    for (fs::directory_iterator file(process / "fd", error), end; !error && file != end;
         file.increment(error)) {
      if (std::error_code gone; fs::read_symlink(*file, gone) == wanted) return std::stoi(process.filename());
    }
  }
  std::abort();
}

// A figure of /proc/PID/status, such as "VmHWM:", in kB.
inline long memory_of(pid_t process, const std::string& figure) {
  std::ifstream status("/proc/" + std::to_string(process) + "/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(figure)) return std::stol(line.substr(figure.size()));
  }
  std::abort();
}
