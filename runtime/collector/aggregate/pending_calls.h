// For slower_than: samples wait here until their call is known to be slow. A fast call sends no word, so its
// samples are dropped when room is needed and the call is no longer open. A call's id is the count at its start.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <deque>
#include <map>

#include "collector/aggregate/output.h"

namespace nexus::collector {

// The calls of one file that a sample was taken in, the innermost first.
using CallIds = absl::InlinedVector<uint64_t, 2>;

class PendingCalls {
 public:
  explicit PendingCalls(Host& host) : host_(host) {}

  void hold(const CallIds& calls, Output& output, SampleKey key, const Values& values);
  // Marks the call as slow, and adds what is held for it to its files.
  void keep(uint64_t call);
  [[nodiscard]] bool is_kept(uint64_t call) const { return kept_.contains(call); }
  [[nodiscard]] uint64_t kept_so_far() const { return kept_so_far_; }
  // The calls that are open. Any other that was slow is kept by the time this returns.
  absl::flat_hash_set<uint64_t> find_open();

  void keep_open_slow_calls();
  // Reads the verdicts and makes room. Returns how many samples or verdicts had to go that may have mattered.
  uint64_t settle();

 private:
  struct Held {
    CallIds calls;
    Output* output;
    SampleKey key;

    bool operator==(const Held&) const = default;
    template <class Hash>
    friend Hash AbslHashValue(Hash hash, const Held& held) {  // NOLINT(readability-identifier-naming)
      return Hash::combine(std::move(hash), held.calls, held.output, held.key);
    }
  };
  using HeldSamples = absl::flat_hash_map<Held, Values>;

  void read_verdicts();
  uint64_t make_room();

  Host& host_;
  std::map<uint64_t, HeldSamples> held_;           // by their innermost call
  std::multimap<uint64_t, uint64_t> inner_calls_;  // from a call further out
  size_t held_count_ = 0;
  absl::flat_hash_set<uint64_t> kept_;
  std::deque<uint64_t> kept_in_order_;
  uint64_t kept_so_far_ = 0;
  uint64_t lost_verdicts_ = 0;
};

}  // namespace nexus::collector
