// A time that may still be growing, in one word, so that another thread or process can read it at any moment.
#pragma once

#include <cstdint>

namespace nexus::wire {

// All zero is one that stands at 0. Every `now` comes from one clock.
class Stopwatch {
 public:
  Stopwatch() = default;
  static Stopwatch stopped_at(uint64_t elapsed) { return Stopwatch(elapsed << 1); }
  static Stopwatch running_since(uint64_t start) { return Stopwatch((0 - (start << 1)) | 1); }

  [[nodiscard]] bool is_running() const { return (word_ & 1) != 0; }
  [[nodiscard]] uint64_t read(uint64_t now) const {
    // The counters of two CPUs may differ by a little, which can make this negative.
    const auto twice = static_cast<int64_t>(is_running() ? word_ + (now << 1) : word_);
    return twice > 0 ? static_cast<uint64_t>(twice) >> 1 : 0;
  }
  // Of one that is running: when it read 0.
  [[nodiscard]] uint64_t start() const { return (1 - word_) >> 1; }
  [[nodiscard]] Stopwatch started(uint64_t now) const {
    return is_running() ? *this : running_since(now - read(now));
  }
  [[nodiscard]] Stopwatch stopped(uint64_t now) const { return stopped_at(read(now)); }

 private:
  explicit Stopwatch(uint64_t word) : word_(word) {}

  uint64_t word_;
};

}  // namespace nexus::wire
