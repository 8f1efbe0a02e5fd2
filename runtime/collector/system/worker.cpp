#include "collector/system/worker.h"

#include <pthread.h>

#include "collector/system/log.h"
#include "collector/system/threads.h"

namespace nexus::collector {

Worker::~Worker() {
  std::unique_lock lock(mutex_);
  stops_ = true;
  lock.unlock();
  changed_.notify_all();
  if (thread_.joinable()) thread_.join();
}

bool Worker::start() {
  return try_to_start([this] {
    thread_ = std::thread([this, errors = programs_stderr()] {
      speak_to(errors);
      run();
    });
    pthread_getcpuclockid(thread_.native_handle(), &cpu_clock_);
  });
}

void Worker::post(Task task) {
  if (!thread_.joinable()) {
    task();
    return on_idle_();
  }
  std::unique_lock lock(mutex_);
  tasks_.push_back(std::move(task));
  is_busy_ = true;
  // The thread would else wake only to sleep again on the mutex.
  lock.unlock();
  changed_.notify_all();
}

void Worker::wait() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return !is_busy_; });
}

void Worker::run() {
  for (std::unique_lock lock(mutex_);;) {
    changed_.wait(lock, [this] { return !tasks_.empty() || stops_; });
    if (tasks_.empty()) return;
    Task task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    std::exchange(task, nullptr)();
    lock.lock();
    if (!tasks_.empty()) continue;
    is_busy_ = false;
    on_idle_();
    changed_.notify_all();
  }
}

}  // namespace nexus::collector
