// Reads from /proc whether one thread runs, waits for a CPU or sleeps, and where it sleeps. The thread is not disturbed.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/system.h"
#include "collector/process/host.h"
#include "collector/process/task_status.h"
#include "collector/watcher/cpu_presence.h"
#include "collector/watcher/glibc_locks.h"

namespace nexus::collector {

struct TaskState {
  wire::ThreadState state = wire::ThreadState::Running;
  uint64_t time = 0;  // a count, at which all of this held
  Progress progress;
  uint64_t sleeps = 0;
  std::string name;
  bool has_woken = false;  // it is known to have last left a CPU to sleep

  // These tell of a sleep.
  bool is_stopped = false;          // by a signal or a debugger
  wire::Registers registers{};      // all zero where the kernel hides them
  std::optional<long> system_call;  // -1 outside any
  std::array<uint64_t, 6> arguments{};
  FutexCall futex{};  // its address is 0 in any other system call
};

class TaskReader {
 public:
  TaskReader(const Host& host, uint32_t tid) : host_(host), tid_(tid) {}

  [[nodiscard]] uint32_t tid() const { return tid_; }
  [[nodiscard]] const TaskState& latest() const { return latest_; }

  // Brings latest() up to date, or returns false if the thread has ended. With `is_brief`, a thread that has woken and
  // has not had a CPU yet may still show as asleep, which spares a question.
  bool update(bool is_brief = false);
  // Whether the thread has run since the last update.
  bool has_moved() { return read_progress() != latest_.progress; }
  // Has the thread report the end of the marked wait with this start.
  void note_look_at_wait(uint64_t start) const {
    host_.memory.header().wait_ends.note_look(start, host_.clock.now());
  }
  // The CPU that the thread has last been on or now waits for, or -1.
  int read_cpu();

 private:
  struct File {
    const char* name;
    base::Descriptor descriptor{};
  };

  struct Status {
    char state;
    uint64_t sleeps;
    uint64_t preemptions;
  };

  std::string_view read(File& file, std::span<char> buffer);
  std::optional<Progress> read_progress() { return collector::read_progress(host_.proc, tid_, schedstat_); }
  std::optional<Status> read_status();
  std::optional<bool> read_system_call();
  bool is_still_asleep();
  bool read_anew(const Progress& progress);

  const Host& host_;
  uint32_t tid_;
  base::Descriptor schedstat_;
  File stat_{"stat"};
  File status_{"status"};
  File system_call_{"syscall"};
  CpuPresence presence_;
  Status last_status_{};
  TaskState latest_;
  bool is_settled_ = false;  // latest_ holds for as long as its progress does
};

// Whether the kernel lets this process see where the program's threads sleep.
bool may_see_sleeps(const ProcFolder& proc);

}  // namespace nexus::collector
