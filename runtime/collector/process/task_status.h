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

std::optional<TaskStatus> read_status(const ProcFolder& proc, uint32_t tid, uint32_t signal);
std::optional<uint64_t> read_cpu_ns(const ProcFolder& proc, uint32_t tid);
// For one who reads it again and again. `file` starts closed, and is kept open while descriptors are plentiful.
std::optional<uint64_t> read_cpu_ns(const ProcFolder& proc, uint32_t tid, base::Descriptor& file);
std::optional<uint64_t> read_user_ns(const ProcFolder& proc, uint32_t tid);

}  // namespace nexus::collector
