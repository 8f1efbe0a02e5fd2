// A thread that runs tasks one after another, so that whoever posts them never waits.
#pragma once

#include <absl/functional/any_invocable.h>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "base/system.h"

namespace nexus::collector {

class Worker {
 public:
  using Task = absl::AnyInvocable<void()>;

  // `on_idle` runs whenever the last task has ended.
  explicit Worker(Task on_idle = [] {}) : on_idle_(std::move(on_idle)) {}
  // Waits for the tasks that are left.
  ~Worker();

  // Starts the thread, which speaks to the caller's stderr. Without a thread, post() runs each task itself.
  bool start();
  void post(Task task);
  // Returns once no task is left.
  void wait();
  [[nodiscard]] bool is_busy() const { return is_busy_; }
  // The thread's CPU clock, which stands still while a task is stuck in the kernel.
  [[nodiscard]] uint64_t cpu_ns() const { return base::read_clock(cpu_clock_); }

 private:
  void run();

  Task on_idle_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Task> tasks_;
  std::atomic<bool> is_busy_ = false;
  bool stops_ = false;
  clockid_t cpu_clock_{};
  std::thread thread_;
};

}  // namespace nexus::collector
