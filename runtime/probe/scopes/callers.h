// Finds the calls that are open on other threads, for threads=all, at a cost that does not grow with the number of
// threads. Safe in signal handlers.
//
// Each group of functions has a list of those who have called it lately. A search stops at the first that is inside.
// It marks the others as quiet, and drops those that the search before has marked. The mark sends a thread's next call
// down the slow path, which lists it again. So every step of a search is paid for by a call.
#pragma once

#include <atomic>

#include "probe/core/thread.h"

namespace nexus::probe {

// One slot's calls of one function. It is never freed.
struct Caller {
  wire::Tally* tally;
  const Function* function;
  const Thread* thread;
  std::atomic<Caller*> next;
  std::atomic<bool> is_listed;
};

struct CallerList {
  std::atomic<Caller*> first;
  std::atomic<const Caller*> last_inside;
  std::atomic<bool> is_being_pruned;
};

// By Function::group. Written under a ProcessLock.
extern constinit PerProcess<Table<CallerList>> caller_lists;

// Called by the caller's own thread, after it has cleared wire::kQuiet and before its call begins.
void list_caller(Caller& caller);

// A function of the list that is open on another thread than `self`, or a coroutine that is open anywhere, or null.
const Function* find_open_elsewhere(CallerList& list, const Thread* self);

}  // namespace nexus::probe
