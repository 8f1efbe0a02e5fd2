// Keeps the entries of a coroutine's call up to date, for the collector to see while the call is on no thread.
#pragma once

#include <nexus/abi.h>

#include <cstdint>

#include "probe/calls/profile_calls.h"
#include "probe/core/coroutine_table.h"

namespace nexus::probe {

class Suspensions {
 public:
  // For a call that is no coroutine's, or has no place for a link, nothing here does anything.
  Suspensions(const nexus_site& site, ProfiledCall& call);

  [[nodiscard]] bool began_before_fork() const { return began_before_fork_; }

  // The call's scope has just been closed. `address` is that of the co_await, or 0 at a co_yield. Inside an Editing.
  void suspend(Thread& thread, const Function& function, uint64_t now, uint64_t address,
               bool may_take_entries, wire::LabelsHandle labels);
  void resume(uint64_t now);
  // Whether samples may be waiting to learn that the call, which is on this thread now, was slow.
  [[nodiscard]] bool was_sampled(Thread& thread) const;
  // The collector takes over the waits of a call that `is_kept`.
  void end(bool is_kept);

 private:
  CoroutineLink* add_link(Thread& thread, const Function& function, uint64_t now);
  CoroutineLink* find_link(uint64_t address) const;

  ProfiledCall& call_;
  uint64_t* place_ = nullptr;  // of the first link's address, in the coroutine's frame
  CoroutineLink* first_ = nullptr;
  bool began_before_fork_ = false;
};

// Stops or starts the clock by which the waits are measured.
void pause_waits(wire::Header& header, bool is_paused);

}  // namespace nexus::probe
