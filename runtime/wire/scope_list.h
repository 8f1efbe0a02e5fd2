// Which open calls a record lists. The probe's records and the watcher's must agree on that.
#pragma once

#include <nexus/inline.h>

#include <algorithm>
#include <cstddef>

#include "wire/blocks.h"
#include "wire/demand.h"
#include "wire/record.h"

namespace nexus::wire {

// A thread's list of open calls has room for this many, its sentinel included.
constexpr size_t kMaxScopes = 1024;
// In nexus_scope::call: the call has ended, and its entry waits to be removed.
constexpr uint64_t kClosedScope = 1;
// Added to the address in nexus_scope::call: the exit must take the slow path, and `reserved` holds the count at the call's first start.
constexpr uint64_t kSlowExit = 1;
// Also added to it: the frame is that of a coroutine which the call awaits.
constexpr uint64_t kAwaitedScope = 2;

// One of the thread's own calls.
inline RecordScope own_scope(const nexus_scope& call, const FunctionInfo& function, uint32_t slot,
                             bool is_slow, uint64_t labels = 0) {
  // A call that is known only from its tally has no address. A tally does not tell when a coroutine resumed.
  const bool has_start = function.timed != 0 && (call.call != 0 || function.coroutine == 0);
  const bool has_frame = (call.call & kAwaitedScope) == 0;
  return {call.state,
          Relation::Inside,
          static_cast<uint8_t>(is_slow),
          call_id(function, slot, (call.call & kSlowExit) != 0 ? call.reserved : call.start),
          has_start ? call.start : 0,
          has_frame ? call.frame : 0,
          has_frame ? call.return_address : 0,
          labels};
}

// Adds the scopes that stand for the open requests to a list of `count`, and returns the new count.
inline size_t add_request_scopes(const Demand& demand, RecordScope* scopes, size_t count) {
  if (demand.period_ns.load(std::memory_order_relaxed) == 0) return count;
  count = std::min(count, kMaxRecordScopes - 2);
  scopes[count++] = {kRequestScope, Relation::Other, 0, 0, 0, 0, 0, 0};
  if (demand.look_period_ns.load(std::memory_order_relaxed) != 0)
    scopes[count++] = {kWallRequestScope, Relation::Other, 0, demand.wall_call.load(), 0, 0, 0, 0};
  return count;
}

// `InfoOf` gives the FunctionInfo of a function's index, or null. Safe in signal handlers.
template <class InfoOf>
class ScopeList {
 public:
  // `scopes` has room for kMaxRecordScopes. With `keeps_own`, a request may name any of the thread's own calls.
  ScopeList(RecordScope* scopes, bool keeps_own, InfoOf info_of)
      : scopes_(scopes), keeps_own_(keeps_own), info_of_(info_of) {}

  // A file takes a sample once, so one scope for it is enough, unless its options may reject that one.
  // The samples of other threads are matched with slow calls by their time, so there any scope of that kind will do.
  [[nodiscard]] bool covers(const FunctionInfo& function, Relation relation) const {
    const bool goes_by_time = relation == Relation::Other && keeps_other_threads(function);
    for (size_t i = 0; i < count_; ++i) {
      const FunctionInfo* listed = info_of_(scopes_[i].function);
      if (listed != nullptr && listed->first_of_file == function.first_of_file &&
          (listed->slower_than_ns == 0 || (goes_by_time && listed->all_threads != 0)) &&
          listed->wall >= function.wall && listed->memory >= function.memory) {
        return true;
      }
    }
    return false;
  }

  void add(const FunctionInfo& function, const RecordScope& scope) {
    // A carried scope is always kept, since it tells that the work is another thread's. So is one that adds labels.
    const bool is_kept = scope.labels != 0 || scope.relation == Relation::Carried ||
                         (scope.relation == Relation::Inside && keeps_own_);
    if (!is_kept && covers(function, scope.relation)) return;
    // The last place goes to the outermost scope, which is the likeliest to be looked at.
    if (is_full() && scope.relation == Relation::Inside) --count_;
    if (!is_full()) scopes_[count_++] = scope;
  }

  [[nodiscard]] size_t count() const { return count_; }
  [[nodiscard]] bool is_full() const { return count_ == kMaxRecordScopes; }

 private:
  RecordScope* scopes_;
  bool keeps_own_;
  InfoOf info_of_;
  size_t count_ = 0;
};

}  // namespace nexus::wire
