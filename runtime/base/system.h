// Small wrappers around the kernel.
#pragma once

#include <atomic>
#include <cstdint>
#include <ctime>
#include <optional>
#include <string>
#include <utility>

#include "base/system_calls.h"

namespace nexus::base {

constexpr uint64_t kMillisecond = 1'000'000;
constexpr uint64_t kSecond = 1'000 * kMillisecond;

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }
  int release() { return std::exchange(number_, -1); }

 private:
  int number_ = -1;
};

// Whether so few are in use that `newest` may stay open merely to save time.
bool are_descriptors_plentiful(int newest);

// 0 if the clock is gone.
uint64_t read_clock(clockid_t clock);
inline uint64_t now_ns() { return read_clock(CLOCK_MONOTONIC); }

// For files of /proc, which have no size.
std::string read_whole(int descriptor);
std::optional<std::string> read_whole(const std::string& path);
std::string path_of_descriptor(int descriptor);

// On words that another process shares.
void futex_wait(std::atomic<uint32_t>& word, uint32_t while_equal, uint64_t timeout_ns);
void futex_wake(std::atomic<uint32_t>& word);

}  // namespace nexus::base
