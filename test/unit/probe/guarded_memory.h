// Zeroed memory between two guards, so that an unchecked read crashes.
#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>

namespace nexus::probe {

class GuardedMemory {
 public:
  static constexpr uint64_t kLargestPage = 65536;

  // `size` is a multiple of that.
  explicit GuardedMemory(uint64_t size)
      : size_(size),
        start_(mmap(nullptr, size + (2 * kGuard), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    if (start_ == MAP_FAILED) std::abort();
    protect(bottom(), size, PROT_READ | PROT_WRITE);
  }
  ~GuardedMemory() { munmap(start_, size_ + (2 * kGuard)); }
  GuardedMemory(const GuardedMemory&) = delete;
  GuardedMemory& operator=(const GuardedMemory&) = delete;

  [[nodiscard]] uint64_t bottom() const { return reinterpret_cast<uint64_t>(start_) + kGuard; }
  [[nodiscard]] uint64_t top() const { return bottom() + size_; }

  static void protect(uint64_t address, uint64_t size, int access) {
    if (mprotect(reinterpret_cast<void*>(address), size, access) != 0) std::abort();
  }

 private:
  // Wider than any step of an unwind rule, so that none lands in a neighbour's memory.
  static constexpr uint64_t kGuard = 4 << 20;

  uint64_t size_;
  void* start_;
};

}  // namespace nexus::probe
