// What each thread has done, for the waits that it may yet end. The memory is bounded: old samples merge with their
// neighbours, so the detail at any age is in proportion to the length of a wait that reaches back so far.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include <random>
#include <span>
#include <vector>

#include "collector/samples/sample.h"

namespace nexus::collector {

// A wait that another thread may end.
struct Wake {
  uint32_t waiter;
  Span span;                 // until the wake; that is UINT64_MAX while the wait lasts
  uint32_t waker = 0;        // 0 unless the wait has ended, and it is known by whom
  Span seen{UINT64_MAX, 0};  // from the first to the last look that found the thread in it
  uint64_t due_ns = 0;       // nothing more will be learned after this
  size_t place = 0;          // a hash of the waiter's stack

  [[nodiscard]] bool has_ended() const { return span.until_ns != UINT64_MAX; }
};

class ThreadHistory {
 public:
  static constexpr size_t kMostStretches = 16384;

  // One sample, or one that was drawn from several and has the time of all.
  struct Stretch {
    Span span;
    uint64_t ns;
    std::string thread;
    std::shared_ptr<const Stack> stack;  // only a wait for a CPU can lack one
    bool waits_for_cpu;
    std::shared_ptr<const Contention> contention;  // of a wait for a lock
    std::shared_ptr<const Wake> wake;              // of the thread's wait, or else of the last holder's
    bool is_asleep = false;
    // From the first to the last moment at which the thread was seen so. These times are exact, unlike the span.
    Span seen{};
  };
  // The part of a stretch that lies in some span. Without a stretch, it is time of which no sample tells.
  struct Overlap {
    const Stretch* stretch;
    Span span;
    uint64_t ns;
    bool waits_for_cpu = false;
  };

  explicit ThreadHistory(uint64_t seed) : random_(seed) {}

  void add(uint32_t tid, Stretch stretch);
  void clear();
  [[nodiscard]] size_t size() const { return size_; }

  // The thread's name at about that time, or null if it has no samples.
  [[nodiscard]] const std::string* name_at(uint32_t tid, uint64_t time_ns) const;
  // What the waker did during that part of the wait, in order. There is at least one overlap, and each has some time.
  [[nodiscard]] std::vector<Overlap> during(const Wake& wake, Span span) const;

 private:
  using Stretches = std::vector<Stretch>;  // by their ends

  [[nodiscard]] std::span<const Stretch> of(uint32_t tid) const;
  [[nodiscard]] const Stretch* stand_in_for(const Stretch& stretch, const Wake& wake) const;
  void make_room();
  void merge_old(Stretches& stretches, uint64_t detail);
  void forget_threads(uint64_t until_ns, size_t room);

  std::mt19937_64 random_;
  absl::flat_hash_map<uint32_t, Stretches> threads_;
  // By waker and place: the last sample that was taken during a wait, and stands for more time than that wait had.
  mutable absl::node_hash_map<std::pair<uint32_t, size_t>, Stretch> spares_;
  size_t size_ = 0;
  uint64_t now_ns_ = 0;
};

}  // namespace nexus::collector
