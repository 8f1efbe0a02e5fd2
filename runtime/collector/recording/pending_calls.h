// For slower_than: samples wait here until their call is known to be slow. A fast call sends no word, so its
// samples are dropped when room is needed and the call is no longer open.
#pragma once

#include <deque>
#include <map>

#include "collector/recording/recording.h"

namespace nexus::collector {

class PendingCalls {
 public:
  void hold(Recording& recording, Selection::Choice choice, const Amount& amount);
  // Marks the call as slow, and adds what is held for it to its recordings.
  void keep(CallId call);
  [[nodiscard]] bool is_any_kept(const CallIds& calls) const {
    return std::ranges::any_of(calls, [this](CallId call) { return kept_.contains(call); });
  }
  [[nodiscard]] uint64_t kept_so_far() const { return kept_so_far_; }

  [[nodiscard]] bool is_crowded() const { return held_count_ > kMostHeld; }
  // If it is crowded, drops the samples of the oldest calls. Returns how many of those were of calls that are open.
  uint64_t make_room(const absl::flat_hash_set<CallId>& open);

 private:
  static constexpr size_t kMostHeld = 16384;
  struct HeldCall {
    uint64_t arrival = 0;
    absl::flat_hash_map<std::tuple<Recording*, RowKey, CallIds>, Amount> samples;
  };

  absl::flat_hash_map<CallId, HeldCall> held_;  // by the innermost call of the samples
  std::multimap<CallId, CallId> inner_calls_;   // from a call further out
  size_t held_count_ = 0;
  uint64_t arrivals_ = 0;
  absl::flat_hash_set<CallId> kept_;
  std::deque<CallId> kept_in_order_;
  uint64_t kept_so_far_ = 0;
};

}  // namespace nexus::collector
