// Reads from outside which profiled calls a thread is in.
//
// The tallies and slots in the shared memory tell at almost no cost whether anything has changed. The thread's own list
// of scopes, which has their order and their frames, is read from the program's memory.
#pragma once

#include <nexus/inline.h>

#include <vector>

#include "collector/process/host.h"
#include "collector/unwind/process_memory.h"

namespace nexus::collector {

class CallReader {
 public:
  CallReader(const Host& host, const ProcessMemory& memory) : host_(host), memory_(memory) {}

  // A round starts with this.
  void begin_round();
  // Whether the waits of all threads are recorded, or any thread may turn out to be a waker.
  [[nodiscard]] bool wants_every_thread() const {
    return records_every_thread() || (files_want_samples_ && host_.functions.follows_waits());
  }
  // Whether a function has waits=on, or a request counts waits.
  [[nodiscard]] bool follows_waits() const {
    return request_counts_waits_ || host_.functions.follows_waits();
  }

  // Changes with what is wanted of all threads.
  [[nodiscard]] uint64_t hash_of_round() const {
    return hash_for_all_ ^ (files_want_samples_ ? 0 : UINT64_MAX);
  }

  struct Summary {
    bool is_wanted = false;    // some profile counts the thread's waits now, or may show it as a waker
    bool is_recorded = false;  // the first of those
    uint64_t hash = 0;         // changes when the calls that do so change
  };

  // These three take null for a thread that has no slot.
  [[nodiscard]] Summary summarise(const Slot* slot) const;
  // The innermost comes first.
  [[nodiscard]] std::vector<nexus_scope> read_own_calls(const Slot* slot) const;
  // `now` is a count. `labels` gets those of the scopes that have any.
  [[nodiscard]] std::vector<wire::RecordScope> list(const Slot* slot, const std::vector<nexus_scope>& own,
                                                    uint64_t now, std::vector<wire::LabelIds>& labels) const;

 private:
  // Every round reads these for every thread, so they are kept close together.
  struct Calls {
    const std::atomic<uint64_t>* open_since;
    const Function* function;
  };
  using Tallies = absl::InlinedVector<Calls, 1>;

  [[nodiscard]] bool records_every_thread() const { return request_counts_waits_ || !wanting_all_.empty(); }
  template <class Visit>
  void for_each_open_tally(const Slot& slot, Visit visit) const;
  template <class Visit>
  void for_each_carried(const Slot& slot, Visit visit) const;
  [[nodiscard]] wire::LabelIds labels_of(const Slot* slot, const nexus_scope& call) const;

  const Host& host_;
  const ProcessMemory& memory_;
  size_t known_tallies_ = 0;
  std::vector<Tallies> wall_by_slot_;
  std::vector<Tallies> cpu_by_slot_;
  std::vector<size_t> for_all_threads_;  // the tallies of functions with clock=wall and threads=all

  // These hold for one round.
  bool files_want_samples_ = false;
  bool request_counts_waits_ = false;
  std::vector<const Function*> open_for_all_;
  // Those, and the functions with slower_than. Their calls are matched with waits by time, and may lie between two rounds.
  std::vector<const Function*> wanting_all_;
  uint64_t hash_for_all_ = 0;
};

}  // namespace nexus::collector
