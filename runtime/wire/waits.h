// For waits=on: how the probe tells which thread has ended a wait.
//
// A hook puts a mark on the stack of a thread that waits, so a look at that stack shows which wait it is. The watcher
// then notes that it has looked. Only such a wait reports its end, so there are no more reports than looks.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace nexus::wire {

// Any thread may end a wait, so the collector gives every record a last scope with this in the place of a function's index.
// Accounting then follows all threads. No recording takes that scope.
constexpr uint32_t kWakerScope = UINT32_MAX;

struct WaitMark {
  uint64_t check;
  // A count, which tells the thread's waits apart. It is a small number if nothing followed waits as this one began.
  uint64_t start;
};
constexpr uint64_t check_of_mark_at(uint64_t address) { return address ^ 0x6b72'616d'7469'6177; }
// A mark lies no further than this many words above the stack pointer.
constexpr size_t kWordsBelowMark = 256;

struct WaitEnd {
  uint32_t tid;
  uint32_t waker;  // 0 if the wait has timed out, or its waker is not known
  uint64_t start;  // as in its mark
  uint64_t time;   // the count at the wake, or else at the return
};

// Any thread may write, and any number of readers may follow. A reader that falls behind loses the oldest ends.
class WaitEnds {
 public:
  static constexpr size_t kCapacity = 4096;

  // Both take the start from a wait's mark. Waits can share a place, which only causes a needless report.
  void note_look(uint64_t start, uint64_t now) { looked_at_[place_of(start)].store(now); }
  [[nodiscard]] bool was_looked_at(uint64_t start) const {
    return looked_at_[place_of(start)].load() >= start;
  }

  // Safe in signal handlers.
  void push(const WaitEnd& end) {
    const uint64_t number = count_.fetch_add(1);
    Entry& entry = entries_[number % kCapacity];
    entry.count.store(0);
    entry.threads.store(uint64_t{end.waker} << 32 | end.tid, std::memory_order_release);
    entry.start.store(end.start, std::memory_order_release);
    entry.time.store(end.time, std::memory_order_release);
    entry.count.store(number + 1, std::memory_order_release);
  }

  class Reader {
   public:
    // Visits the ends that are new. One that is still being written holds up the later ones until the next call.
    template <class Visit>
    void read(const WaitEnds& ends, Visit visit) {
      const uint64_t count = ends.count_.load();
      if (count - next_ > kCapacity) next_ = count - kCapacity;
      for (; next_ != count; ++next_) {
        const Entry& entry = ends.entries_[next_ % kCapacity];
        const uint64_t before = entry.count.load();
        const uint64_t threads = entry.threads.load();
        const WaitEnd end{static_cast<uint32_t>(threads), static_cast<uint32_t>(threads >> 32),
                          entry.start.load(), entry.time.load()};
        if (before == next_ + 1 && entry.count.load() == before) {
          visit(end);
        } else if (next_ >= earlier_count_) {
          break;
        }
      }
      earlier_count_ = count;
    }

   private:
    uint64_t next_ = 0;
    uint64_t earlier_count_ = 0;
  };

 private:
  struct Entry {
    std::atomic<uint64_t> count;  // of the ends up to this one; 0 while it is being written
    std::atomic<uint64_t> threads;
    std::atomic<uint64_t> start;
    std::atomic<uint64_t> time;
  };

  static constexpr size_t place_of(uint64_t start) { return start * 0x9e37'79b9'7f4a'7c15 >> 56; }

  std::atomic<uint64_t> looked_at_[256];
  std::atomic<uint64_t> count_;
  alignas(64) Entry entries_[kCapacity];
};

}  // namespace nexus::wire
