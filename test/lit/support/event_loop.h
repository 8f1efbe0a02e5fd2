// A small event loop for coroutines, which any number of threads may run.
#pragma once

#include <condition_variable>
#include <coroutine>
#include <map>
#include <mutex>

#include "truth.h"

class EventLoop {
 public:
  struct Sleep : std::suspend_always {
    EventLoop& loop;
    double ms;

    void await_suspend(std::coroutine_handle<> waiter) const { loop.resume_in(ms, waiter); }
  };
  Sleep sleep(double ms) { return {{}, *this, ms}; }

  void resume_in(double ms, std::coroutine_handle<> waiter) {
    const std::scoped_lock lock(mutex_);
    waiters_.emplace(wall_ms() + ms, waiter);
    changed_.notify_all();
  }

  // Returns once no coroutine waits or runs.
  void run() {
    std::unique_lock lock(mutex_);
    while (!waiters_.empty() || running_ != 0) {
      const double left_ms = waiters_.empty() ? 1000 : waiters_.begin()->first - wall_ms();
      if (left_ms > 0) {
        changed_.wait_for(lock, std::chrono::duration<double, std::milli>(left_ms));
        continue;
      }
      const std::coroutine_handle<> next = waiters_.extract(waiters_.begin()).mapped();
      ++running_;
      lock.unlock();
      next.resume();
      lock.lock();
      --running_;
    }
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::multimap<double, std::coroutine_handle<>> waiters_;
  int running_ = 0;
};
