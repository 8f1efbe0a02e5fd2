// For waits=on: divides a wait among the things that its waker did meanwhile. Who the waker is shows only as the wait ends,
// so the samples of all threads are remembered. The parts add up to the wait, and the waker's own time is not touched.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "collector/recording/amount.h"
#include "collector/recording/thread_history.h"

namespace nexus::collector {

class Wakers {
 public:
  explicit Wakers(uint64_t seed) : history_(seed) {}

  // Returns the wait that the sample lies in, or that the last holder of its lock is in, or null. That learns of its end later.
  std::shared_ptr<const Wake> add(const Sample& sample);
  void add(const WaitEnd& end);
  // Time goes on without samples too.
  void advance(uint64_t time_ns);
  void clear();

  // Whether all is known of the wait that ever will be.
  [[nodiscard]] bool is_settled(const Wake& wake) const { return now_ns_ >= wake.due_ns; }

  struct Part {
    Contention contention;
    Amount amount;
  };
  // Divides samples of the wait by what is known now. Each part has `contention`, with a longer chain if there is a waker.
  [[nodiscard]] std::vector<Part> divide(const Wake& wake, const Contention& contention,
                                         const Amount& amount) const;

 private:
  // The time that is to be divided is cut into slices of equal length, and each gets one chain.
  struct Slices {
    Contention contention;
    uint64_t count;
  };
  struct Chain {
    Contention contention;
    std::vector<uint32_t> tids;  // of the waiter and the wakers so far
  };

  std::shared_ptr<Wake> find(const WaitId& wait);
  void follow_wake(const Wake& wake, Span span, uint64_t count, const Chain& chain,
                   std::vector<Slices>& slices) const;
  void follow_waker(const Wake& wake, Span span, uint64_t count, const Chain& chain,
                    std::vector<Slices>& slices) const;

  ThreadHistory history_;
  absl::flat_hash_map<WaitId, std::shared_ptr<Wake>> waits_;
  uint64_t now_ns_ = 0;
  uint64_t forgotten_at_ns_ = 0;
};

}  // namespace nexus::collector
