// Which stack memory may be read without a fault. Safe anywhere, on the thread that the bounds belong to.
#pragma once

#include <bit>
#include <cstdint>

#include "probe/system/system.h"

namespace nexus::probe {

// The smallest page of any supported machine.
constexpr uint64_t kPage = 4096;

// Whether the program may have made a page inside a thread's own stack unreadable, as for a fiber in a local array.
// The hooks on libc tell.
inline constinit std::atomic<bool> stacks_may_have_guards{false};

// The stack that a thread was born with, as opposed to fibers and alternate signal stacks.
class OwnStack {
 public:
  // All from `low` to `top` is known to be the stack, and nothing below `floor` is.
  void reset(uint64_t top, uint64_t low, uint64_t floor) {
    top_ = top;
    low_ = low;
    floor_ = floor;
  }
  [[nodiscard]] uint64_t top() const { return top_; }

  bool contains(uint64_t address) {
    return address < top_ && address >= floor_ && (address >= low_ || extends_to(address));
  }

 private:
  // libc cannot tell a signal handler where a stack ends, so this feels its way down to the guard page, once.
  [[gnu::cold]] bool extends_to(uint64_t address) {
    while (address < low_) {
      const uint64_t page = (low_ - 1) & ~(kPage - 1);
      if (!sys::is_readable(page)) {
        floor_ = low_;
        return false;
      }
      low_ = page;
    }
    return true;
  }

  uint64_t top_ = 0;
  uint64_t low_ = 0;
  uint64_t floor_ = 0;
};

// Reads upward through one stack. Short steps on the thread's own stack are free, unless that may have a guard page.
// Anything else asks the kernel.
class StackReader {
 public:
  StackReader(OwnStack& stack, uint64_t sp)
      : own_top_(stack.contains(sp) ? stack.top() : 0),
        trusted_top_(stacks_may_have_guards.load(std::memory_order_relaxed) ? 0 : own_top_),
        low_(sp - cpu::kRedZone),
        near_(sp & ~uint64_t{7}) {}

  // Where the stack ends, or 0 if that is not known.
  [[nodiscard]] uint64_t top() const { return own_top_; }

  // Below this address a short step needs no system call. It is 0 if every step does.
  [[nodiscard]] uint64_t trusted_top() const { return trusted_top_; }

  // Whether the aligned word at `address` can be read.
  bool reach(uint64_t address) {
    if (address % 8 != 0 || address < low_) return false;
    // The red zone of a stack that is all but full lies in the guard page.
    const bool is_above_sp = address >= low_ + cpu::kRedZone;
    const bool is_short_step = address <= near_ + kPage && address + kPage >= near_;
    return (is_above_sp && address < trusted_top_ && is_short_step) || reach_surely(address);
  }
  // Like reach(), but asks the kernel about every new page. Long reads need that, since a fiber's stack with a guard page
  // may lie inside the thread's own.
  bool reach_surely(uint64_t address) {
    if (own_top_ != 0 && address >= own_top_) return false;
    if (address / kPage != checked_page_ && !sys::is_readable(address)) return false;
    checked_page_ = address / kPage;
    return true;
  }
  bool reach_record(uint64_t address) { return reach(address) && reach(address + 8); }
  // A quick test that a frame record near the last one can be read. After false, reach_record() decides.
  [[nodiscard]] bool is_near_record(uint64_t address) const {
    return std::rotr(address - near_, 3) < kPage / 8 && address + 8 < trusted_top_;
  }

  // Steps count as short from here on. `address` must be an aligned word that the caller has read.
  void advance(uint64_t address) { near_ = address; }

  static uint64_t word(uint64_t address) { return *reinterpret_cast<const volatile uint64_t*>(address); }

 private:
  uint64_t own_top_;
  uint64_t trusted_top_;
  uint64_t low_;
  uint64_t near_;
  uint64_t checked_page_ = ~uint64_t{0};
};

}  // namespace nexus::probe
