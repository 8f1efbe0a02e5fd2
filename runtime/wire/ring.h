// A queue of words from one writer to one reader. Both mask their positions, so a damaged one does no harm.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace nexus::wire {

// A power of two of words follows.
struct Ring {
  alignas(64) std::atomic<uint64_t> written;
  std::atomic<uint64_t> lost;  // samples or events that found no room
  // The position of the first word. The writer moves it only while the ring is empty.
  std::atomic<uint64_t> origin;
  alignas(64) std::atomic<uint64_t> read;
  std::atomic<uint32_t> drains;  // a futex, for a writer that waits for room
  std::atomic<uint32_t> writer_waits;

  uint64_t* words() { return reinterpret_cast<uint64_t*>(this + 1); }
};

// All zero is a writer without a ring. Safe in signal handlers, but not reentrant.
class RingWriter {
 public:
  void attach(Ring* ring, size_t capacity) {
    mask_ = capacity - 1;
    origin_ = 0;
    ring_ = ring;
  }
  [[nodiscard]] Ring* ring() const { return ring_; }
  [[nodiscard]] uint64_t position() const { return ring_->written.load(std::memory_order_relaxed); }
  [[nodiscard]] size_t capacity() const { return mask_ + 1; }
  [[nodiscard]] size_t room() const {
    const uint64_t used = position() - ring_->read.load(std::memory_order_acquire);
    return used > mask_ ? 0 : capacity() - used;
  }

  // A page's first use costs as much as twenty samples, so a ring whose reader keeps up stays on its first pages.
  void rewind_if_empty() {
    if (room() != capacity()) return;
    origin_ = position();
    ring_->origin.store(origin_, std::memory_order_relaxed);
  }
  // The caller has made sure of the room.
  void push(uint64_t word) { push(&word, 1); }
  void push(const uint64_t* words, size_t count) {
    Ring* const ring = ring_;
    const uint64_t start = position();
    const uint64_t index = start - origin_;
    const uint64_t mask = mask_;
    for (size_t i = 0; i < count; ++i) ring->words()[(index + i) & mask] = words[i];
    ring->written.store(start + count, std::memory_order_release);
  }
  void count_loss() { ring_->lost.fetch_add(1, std::memory_order_relaxed); }

 private:
  Ring* ring_ = nullptr;
  uint64_t mask_ = 0;
  uint64_t origin_ = 0;
};

class RingReader {
 public:
  RingReader(Ring* ring, size_t capacity) : ring_(ring), capacity_(capacity) {}

  [[nodiscard]] size_t capacity() const { return capacity_; }
  // More than the capacity if the ring was overwritten.
  [[nodiscard]] uint64_t available() const {
    return ring_->written.load(std::memory_order_acquire) - position_;
  }
  [[nodiscard]] uint64_t peek(size_t offset) const {
    return ring_->words()[(index() + offset) & (capacity_ - 1)];
  }

  // How many words have been freed.
  [[nodiscard]] uint64_t position() const { return position_; }
  // Copies out `count` words, at most the capacity, from `offset` on.
  void peek(size_t offset, void* to, size_t count) const {
    if (count == 0) return;
    const size_t start = (index() + offset) & (capacity_ - 1);
    const size_t before_wrap = std::min(count, capacity_ - start);
    std::memcpy(to, ring_->words() + start, before_wrap * 8);
    std::memcpy(static_cast<char*>(to) + (before_wrap * 8), ring_->words(), (count - before_wrap) * 8);
  }
  // The same for the first words, whose room it frees.
  void pop(void* to, size_t count) {
    peek(0, to, count);
    position_ += count;
    ring_->read.store(position_, std::memory_order_release);
  }

 private:
  [[nodiscard]] uint64_t index() const { return position_ - ring_->origin.load(std::memory_order_relaxed); }

  Ring* ring_;
  size_t capacity_;
  uint64_t position_ = 0;
};

}  // namespace nexus::wire
