#include "probe/coroutines/waits.h"

#include <utility>

namespace nexus::probe {
namespace {

using wire::Stopwatch;

void set_time(Wait& wait, Stopwatch time) {
  wait.waited = time;
  wait.shared().waited.store(time, std::memory_order_relaxed);
}

Wait* find_wait(Wait* list, uint64_t place) {
  while (list != nullptr && list->place != place) list = list->next;
  return list;
}

// Null if there is no more room.
[[gnu::noinline]] Wait* add_wait(Thread& thread, const CoroutineCall& call, Wait*& list, uint64_t place,
                                 const Wait* outer, uint32_t branch) {
  constexpr PoolShape kShape{sizeof(Wait), sizeof(wire::CoroutineWait), wire::BlockKind::CoroutineWaits};
  auto* wait = static_cast<Wait*>(thread.coroutines.waits.take(kShape, thread.slot));
  if (wait == nullptr) return nullptr;
  wait->place = place;
  wait->next = std::exchange(list, wait);
  wait->inner = nullptr;
  wait->depth = outer != nullptr ? outer->depth + 1 : 0;
  set_time(*wait, Stopwatch::stopped_at(0));
  wire::CoroutineWait& shared = wait->shared();
  shared.place = place;
  shared.number = wait->number;
  shared.owner = call.link->number;
  shared.outer.store(outer != nullptr ? outer->number : 0, std::memory_order_relaxed);
  shared.branch.store(branch, std::memory_order_relaxed);
  shared.call.store(call.shared().call.load(std::memory_order_relaxed), std::memory_order_release);
  return wait;
}

// Puts `list` in front of `rest`, each to go into `outer`.
Wait* queue_for(Wait* outer, Wait* list, Wait* rest) {
  while (list != nullptr) {
    Wait& wait = *std::exchange(list, list->next);
    wait.outer = outer;
    wait.next = std::exchange(rest, &wait);
  }
  return rest;
}

void release(Wait& wait, bool is_kept) {
  if (!is_kept) wait.entry->store(0, std::memory_order_release);
  wait.release();
}

// Waits at the same place become one. It does not recurse, since a coroutine may run on a small stack.
[[gnu::noinline]] void merge(Wait* list, Wait& into) {
  for (Wait* queue = queue_for(&into, list, nullptr); queue != nullptr;) {
    Wait& wait = *std::exchange(queue, queue->next);
    Wait& outer = *wait.outer;
    if (Wait* same = find_wait(outer.inner, wait.place)) {
      set_time(*same, Stopwatch::stopped_at(same->waited.read(0) + wait.waited.read(0)));
      queue = queue_for(same, wait.inner, queue);
      release(wait, false);
    } else {
      wait.next = std::exchange(outer.inner, &wait);
      wait.shared().outer.store(outer.number, std::memory_order_relaxed);
      wait.shared().branch.store(0, std::memory_order_relaxed);
    }
  }
}

}  // namespace

void begin_wait(Thread& thread, Part& part, uint64_t now) {
  const Wait* outer = part.awaiter != nullptr ? part.awaiter->waiting : nullptr;
  if (part.function->info.wall == 0 || part.call->link == nullptr ||
      (part.awaiter != nullptr && (outer == nullptr || outer->depth + 1 >= wire::kMostAwaiters))) {
    return;
  }
  const uint64_t place = wire::address_in(part.place);
  part.waiting = find_wait(part.waits, place);
  if (part.waiting == nullptr)
    part.waiting = add_wait(thread, *part.call, part.waits, place, outer, part.branch);
  if (part.waiting != nullptr) set_time(*part.waiting, part.waiting->waited.started(now));
}

void end_wait(Part& part, uint64_t now) {
  part.last_was_argument = false;
  Wait* const wait = std::exchange(part.waiting, nullptr);
  if (wait == nullptr) return;
  set_time(*wait, wait->waited.stopped(now));
  if (part.last_ended != nullptr) merge(std::exchange(part.last_ended, nullptr), *wait);
}

void add_busy_time(Thread& thread, CoroutineCall& call, Wait& wait, uint64_t counts) {
  call.busy += counts;
  Wait* busy = find_wait(wait.inner, wire::kBusyLoop);
  if (busy == nullptr) busy = add_wait(thread, call, wait.inner, wire::kBusyLoop, &wait, 0);
  if (busy != nullptr) set_time(*busy, Stopwatch::stopped_at(busy->waited.read(0) + counts));
}

uint64_t total_of(const Wait* waits) {
  uint64_t total = 0;
  for (; waits != nullptr; waits = waits->next) total += waits->waited.read(0);
  return total;
}

[[gnu::noinline]] void release_waits(Wait* waits, bool are_kept) {
  while (waits != nullptr) {
    Wait& wait = *waits;
    waits = queue_for(nullptr, wait.inner, wait.next);
    release(wait, are_kept);
  }
}

}  // namespace nexus::probe
