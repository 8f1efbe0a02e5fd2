// What /proc tells of the program's threads.
#pragma once

#include <cstdint>
#include <optional>

#include "collector/process/proc_folder.h"

namespace nexus::collector {

struct TaskStatus {
  bool handles_signal;  // the process has a handler for the sampling signal
  bool blocks_signal;
  // Even glibc's own signals, which pthread_sigmask leaves out. The probe's handler does that, and glibc for moments.
  bool blocks_everything;
};

// The scheduler's counters of a thread. While they stay the same, the thread has neither got a CPU nor left one.
struct Progress {
  uint64_t cpu_ns = 0;     // exact off the CPU, and up to a tick behind on it
  uint64_t arrivals = 0;   // on a CPU; 0 where the kernel does not count them
  uint64_t queued_ns = 0;  // waiting for one; this also grows as a waiting thread is moved

  bool operator==(const Progress& other) const {
    return cpu_ns == other.cpu_ns && arrivals == other.arrivals;
  }
};

std::optional<TaskStatus> read_status(const ProcFolder& proc, uint32_t tid, uint32_t signal);
std::optional<uint64_t> read_cpu_ns(const ProcFolder& proc, uint32_t tid);
// For one who reads it again and again. `file` starts closed, and is kept open while descriptors are plentiful.
std::optional<Progress> read_progress(const ProcFolder& proc, uint32_t tid, base::Descriptor& file);
std::optional<uint64_t> read_user_ns(const ProcFolder& proc, uint32_t tid);

// The sum over all threads, or 0 if the process has ended. From this many threads on, it is worth asking it whether any has run.
uint64_t read_process_cpu_ns(uint32_t pid);
constexpr size_t kManyThreads = 32;

}  // namespace nexus::collector
