// Finds the threads that use CPU time and take no samples, and tells why.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <optional>

#include "collector/process/host.h"
#include "collector/samples/sample.h"

namespace nexus::collector {

class UnresponsiveThreads {
 public:
  explicit UnresponsiveThreads(Host& host) : host_(host) {}

  // Returns why the thread has been silent since its last check or signal, or None if that is no more than chance or a
  // long system call. `slot` is null if the probe has not met the thread. `is_first` as sampling starts.
  Remainder check(uint32_t tid, const Slot* slot, uint64_t cpu_ns, bool is_first);
  // Forgets the threads that have not been checked since the last call.
  void forget_the_rest();

  // Whether the thread's signals go to the program or pile up, and it has not been heard from since.
  [[nodiscard]] bool is_deaf(uint32_t tid) const;
  // Whether some thread's have gone to the program, and no thread at all has been heard from since.
  [[nodiscard]] bool handler_is_gone() const { return handler_is_gone_; }

 private:
  struct Thread {
    uint64_t cpu_seen_ns = 0;     // as its slot had it at the last check
    uint64_t silent_from_ns = 0;  // by its CPU clock
    std::optional<uint64_t> silent_from_user_ns;
    std::optional<uint64_t> blocks_everything_from_ns;
    bool has_slot = false;
    bool has_left_slot = false;  // it is in its last destructors
    bool has_lost_signal = false;
    bool blocks_signal = false;
    bool was_checked = false;
  };

  Host& host_;
  absl::flat_hash_map<uint32_t, Thread> threads_;
  bool any_was_heard_ = false;
  bool handler_is_gone_ = false;
};

}  // namespace nexus::collector
