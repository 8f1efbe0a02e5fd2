#include "probe/coroutines/await_tree.h"

#include <algorithm>
#include <utility>

#include "probe/coroutines/waits.h"

namespace nexus::probe {
namespace {

// A handle is looked for among this many of the oldest unawaited coroutines, and as many of the newest.
constexpr int kSearched = 16;

void unlist(Part& part) {
  PartList* const list = std::exchange(part.list, nullptr);
  if (list == nullptr) return;
  (part.previous != nullptr ? part.previous->next : list->first) = part.next;
  (part.next != nullptr ? part.next->previous : list->last) = part.previous;
}

void move_to(PartList& list, Part& part) {
  unlist(part);
  part.list = &list;
  part.next = nullptr;
  part.previous = std::exchange(list.last, &part);
  (part.previous != nullptr ? part.previous->next : list.first) = &part;
}

void set_aside(PartList& list, CoroutineCall& call) {
  while (Part* part = list.first) {
    part->awaiter = nullptr;
    move_to(call.unawaited, *part);
  }
}

// A combinator may await its coroutines through helpers of its own.
Awaits what_is_awaited(const Part* part) {
  while (part->awaits == Awaits::Unknown) {
    part = part->awaiter;
    if (part == nullptr || part->awaited.first != part->awaited.last || part->last_ended != nullptr)
      return Awaits::Unknown;
  }
  return part->awaits;
}

// Whether `waits` are hardly longer than those of a coroutine that was awaited beside theirs and has ended before. The loser
// of a race is cancelled as the winner ends, so all that it adds is a pass through the loop's queue, and its cleanup.
[[gnu::noinline]] bool has_only_followed(const Wait* waits, const Part& awaiter) {
  const uint64_t wake_up = ns_to_counts(250'000);
  const uint64_t earlier = total_of(awaiter.last_ended);
  const uint64_t added = since(earlier, total_of(waits));
  const uint64_t added_while_idle = since(awaiter.call->busy - awaiter.busy_by_then, added);
  const Awaits awaits = what_is_awaited(&awaiter);
  if (awaits == Awaits::First) return added_while_idle < std::max(earlier / 2, wake_up);
  // A failure cancels the others too, where all are awaited.
  return added < earlier / 2 && (awaits == Awaits::All ? added : added_while_idle) < wake_up;
}

// Takes the part out of the root's tree. If it `may_win`, its waits become those of its awaiter's present wait.
void hand_over_waits(Part& part, bool may_win) {
  Wait* waits = std::exchange(part.waits, nullptr);
  if (may_win && (part.awaiter->last_ended == nullptr || !has_only_followed(waits, *part.awaiter))) {
    std::swap(waits, part.awaiter->last_ended);
    part.awaiter->busy_by_then = part.call->busy;
    part.awaiter->last_was_argument = part.is_argument;
  }
  if (waits != nullptr) release_waits(waits);
  part.is_inside = false;
}

Part* innermost_below(Part* part) {
  while (part->awaited.first != nullptr) part = part->awaited.first;
  return part;
}

// Ends the waits of all that `top` still awaits. One that is running has most likely resumed it.
[[gnu::noinline]] void cut_off_awaited(Part& top, bool is_cancelled, uint64_t now) {
  for (Part* part = innermost_below(&top); part != &top;
       part = part->next != nullptr ? innermost_below(part->next) : part->awaiter) {
    end_wait(*part, now);
    const bool is_running = __atomic_load_n(&part->coroutine->thread, __ATOMIC_RELAXED) != nullptr;
    const bool is_certain = !part->is_argument || part->awaiter != &top;
    const bool stands_in = part->awaiter->last_ended == nullptr && is_certain;
    hand_over_waits(*part, part->waits != nullptr && (is_running || is_cancelled || stands_in));
  }
}

// Each part comes before those that it awaits.
void bring_inside(Thread& thread, Part& top, uint64_t now) {
  for (Part* part = &top;;) {
    part->is_inside = true;
    if (part->place != 0) begin_wait(thread, *part, now);
    if (part->awaited.first != nullptr) {
      part = part->awaited.first;
      continue;
    }
    while (part != &top && part->next == nullptr) part = part->awaiter;
    if (part == &top) return;
    part = part->next;
  }
}

bool is_above(const Part& part, const Part* below) {
  if (part.awaited.first == nullptr) return &part == below;
  while (below != nullptr && below != &part) below = below->awaiter;
  return below != nullptr;
}

[[gnu::noinline]] void attach_if_pointed_to(Thread& thread, Part& awaiter, std::span<const uint64_t> words,
                                            uint64_t now) {
  // Returns whether it has come to the end of the list.
  const auto search = [&](Part* part, Part* Part::* step) {
    for (int left = kSearched; part != nullptr && left != 0; --left) {
      Part& candidate = *std::exchange(part, part->*step);
      if (points_to(words, candidate.coroutine->handle)) attach(thread, candidate, awaiter, now);
    }
    return part == nullptr;
  };
  const PartList& list = awaiter.call->unawaited;
  if (!search(list.first, &Part::next)) search(list.last, &Part::previous);
}

}  // namespace

void begin_part(Part& part, Coroutine& coroutine, CoroutineCall& call) {
  part.awaiter = nullptr;
  part.place = 0;
  part.call = &call;
  part.serial = call.serial;
  part.function = call.function;
  part.coroutine = &coroutine;
  part.bit = 1U << (&part - coroutine.parts);
  coroutine.used |= part.bit;
  part.list = nullptr;
  part.awaited = part.created = {};
  part.waits = part.waiting = part.last_ended = nullptr;
  part.branch = 0;
  part.awaits = Awaits::Unknown;
  part.is_inside = part.is_running = part.is_argument = part.last_was_argument = false;
}

void add_created(Part& part, Part& creator, uint64_t operand) {
  part.operand = static_cast<uint32_t>(operand);
  move_to(operand != 0 ? creator.created : part.call->unawaited, part);
}

[[gnu::noinline]] void attach(Thread& thread, Part& part, Part& awaiter, uint64_t now) {
  if (part.awaiter == &awaiter || is_above(part, &awaiter)) return;
  if (part.is_inside) {
    cut_off_awaited(part, false, now);
    end_wait(part, now);
    hand_over_waits(part, false);
  }
  move_to(awaiter.awaited, part);
  part.awaiter = &awaiter;
  part.is_argument = false;
  part.branch = ++part.call->branches;
  if (awaiter.is_inside) bring_inside(thread, part, now);
}

[[gnu::flatten]] void begin_await(Thread& thread, Part& part, uint64_t number,
                                  std::span<const uint64_t> words, uint64_t now) {
  if (part.is_inside) begin_wait(thread, part, now);
  static_assert(NEXUS_AWAITS_FIRST >> 32 == static_cast<int>(Awaits::First) &&
                NEXUS_AWAITS_ALL >> 32 == static_cast<int>(Awaits::All));
  part.awaits = static_cast<Awaits>(number >> 32);
  bool is_found = false;
  while (Part* created = part.created.first) {
    move_to(part.call->unawaited, *created);
    if (created->operand != static_cast<uint32_t>(number)) continue;
    attach(thread, *created, part, now);
    created->is_argument = !points_to(words, created->coroutine->handle);
    is_found |= !created->is_argument;
  }
  if (!is_found && part.call->unawaited.first != nullptr) attach_if_pointed_to(thread, part, words, now);
}

[[gnu::flatten]] void end_await(Part& part, bool is_cancelled, uint64_t now) {
  if (part.awaited.first != nullptr) {
    if (part.is_inside) cut_off_awaited(part, is_cancelled, now);
    set_aside(part.awaited, *part.call);
  }
  end_wait(part, now);
  part.place = 0;
}

void finish_part(Part& part, bool has_ended) {
  set_aside(part.created, *part.call);
  if (part.list == nullptr) return;
  // A combinator ends just after the last of its arguments, and has only waited for that.
  if (part.is_inside)
    hand_over_waits(part, part.coroutine->has_run && (part.is_argument || !part.awaiter->last_was_argument));
  part.awaiter = nullptr;
  has_ended ? unlist(part) : move_to(part.call->unawaited, part);
}

}  // namespace nexus::probe
