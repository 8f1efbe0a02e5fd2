// What /proc shows of a process that has no probe in it, in the forms that the unwinder knows.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>

#include "collector/symbols/perf_map.h"
#include "collector/unwind/address_space.h"
#include "collector/unwind/known_code.h"
#include "collector/unwind/stack_finisher.h"

namespace nexus::collector {

// It holds for one program; after an exec another is needed.
class OutsideProcess {
 public:
  // The error says why the process cannot be profiled, and what to do.
  static absl::Status check(uint32_t pid);
  OutsideProcess(uint32_t pid, uint32_t max_depth, KnownCode& code);

  [[nodiscard]] const ProcFolder& proc() const { return proc_; }
  [[nodiscard]] uint64_t tick_ns() const { return setup_.tick_ns; }
  [[nodiscard]] const Binary* main_binary() const { return addresses_.main_binary(); }
  StackFinisher& finisher() { return finisher_; }
  // The names of its generated code, which it writes under its own id into its own /tmp.
  [[nodiscard]] PerfMap perf_map() const;

 private:
  base::Descriptor root_;
  wire::Setup setup_;  // the facts that a probe would have told
  ProcFolder proc_;
  AddressSpace addresses_;
  StackFinisher finisher_;
  uint32_t own_pid_;
  uint32_t user_;
};

// False also for a process whose parent has not waited for it yet.
bool is_running(uint32_t pid);

}  // namespace nexus::collector
