// Spares the watcher its rounds while no thread of the process runs. The process's CPU clock tells that with one system
// call, however many threads sleep.
#pragma once

#include <cstdint>
#include <utility>

namespace nexus::collector {

class Stillness {
 public:
  // `state` changes whenever a thread has run, or other threads are wanted. `now` is a count. Returns whether the
  // looks of the last round still hold.
  bool holds(uint64_t state, uint64_t now) {
    if (std::exchange(state_, state) != state) end(now);
    return is_settled_;
  }
  [[nodiscard]] bool is_settled() const { return is_settled_; }
  void end(uint64_t now) {
    since_ = now;
    is_settled_ = false;
  }
  // Each wanted thread has been found asleep at `oldest_look` or later. That holds from then on, if nothing had changed
  // for `least_still` before. Both are counts.
  void note_all_asleep(uint64_t oldest_look, uint64_t least_still) {
    is_settled_ = oldest_look > since_ + least_still;
  }

 private:
  uint64_t state_ = 0;
  uint64_t since_ = 0;
  bool is_settled_ = false;
};

}  // namespace nexus::collector
