#include "probe/scopes/callers.h"

namespace nexus::probe {

NEXUS_PER_PROCESS PerProcess<Table<CallerList>> caller_lists;

namespace {

// A search needs a bound: if the caller that it has reached is listed again, its link leads back to the start.
constexpr size_t kMostSteps = wire::kMaxThreads;

bool is_inside(const Caller& caller, const Thread* self) {
  return caller.thread != self ? caller.tally->has_open_call()
                               : caller.tally->open_coroutines.load(std::memory_order_relaxed) != 0;
}

// Returns whether the caller was taken out of the list. Only one thread at a time does this, while any may add to the front.
bool drop_if_quiet(std::atomic<Caller*>& link, Caller& caller) {
  if ((caller.tally->slow_path_flags.fetch_or(wire::kQuiet) & wire::kQuiet) == 0) return false;
  Caller* expected = &caller;
  if (!link.compare_exchange_strong(expected, caller.next.load())) return false;
  caller.is_listed.store(false);
  // Its thread may have begun a call meanwhile, and found itself still listed.
  if ((caller.tally->slow_path_flags.load() & wire::kQuiet) == 0) list_caller(caller);
  return true;
}

}  // namespace

void list_caller(Caller& caller) {
  if (caller.is_listed.exchange(true)) return;
  std::atomic<Caller*>& first = caller_lists->at(caller.function->group)->first;
  Caller* next = first.load();
  do {
    caller.next.store(next);
  } while (!first.compare_exchange_weak(next, &caller));
}

const Function* find_open_elsewhere(CallerList& list, const Thread* self) {
  const Caller* found = list.last_inside.load(std::memory_order_acquire);
  if (found != nullptr && is_inside(*found, self)) return found->function;

  const bool prunes = !list.is_being_pruned.exchange(true);
  std::atomic<Caller*>* link = &list.first;
  found = nullptr;
  for (size_t steps = 0; found == nullptr && steps < kMostSteps; ++steps) {
    Caller* const caller = link->load();
    if (caller == nullptr) break;
    if (is_inside(*caller, self)) {
      found = caller;
    } else if (!prunes || caller->thread == self || !drop_if_quiet(*link, *caller)) {
      link = &caller->next;
    }
  }
  if (prunes) list.is_being_pruned.store(false);
  if (found == nullptr) return nullptr;
  list.last_inside.store(found, std::memory_order_release);
  return found->function;
}

}  // namespace nexus::probe
