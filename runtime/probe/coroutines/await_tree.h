// Who awaits whom within one call. The caller holds the call's lock. `now` is a reading of the call's clock of waits.
//
// No library tells that, so it is read from what a co_await does. A suspended coroutine awaits those that the operand has
// created, those whose handles are in the awaiter, and those that await_suspend creates or starts.
#pragma once

#include <span>

#include "probe/coroutines/records.h"

namespace nexus::probe {

// Whether one of the words is the handle of the coroutine, or the address of its promise.
inline bool points_to(std::span<const uint64_t> words, uint64_t handle) {
  constexpr uint64_t kPromiseOffset = 16;
  bool is_found = false;
  for (const uint64_t word : words) is_found |= ((word - handle) & ~kPromiseOffset) == 0;
  return is_found;
}

// Makes `part` a new one of `call`, in no list.
void begin_part(Part& part, Coroutine& coroutine, CoroutineCall& call);
// Lists a new part. `operand` is that of its creator's nexus_coroutine.
void add_created(Part& part, Part& creator, uint64_t operand);
// From now on `awaiter`, which is suspended, awaits `part`.
void attach(Thread& thread, Part& part, Part& awaiter, uint64_t now);

// The part has reached the co_await with this number, whose awaiter holds `words`.
void begin_await(Thread& thread, Part& part, uint64_t number, std::span<const uint64_t> words, uint64_t now);
// The part resumes, and no longer awaits anything. Its wait goes to one of the coroutines that it has awaited.
void end_await(Part& part, bool is_cancelled, uint64_t now);

// The part's coroutine has yielded or ended, so its awaiter no longer waits for it.
void finish_part(Part& part, bool has_ended);

}  // namespace nexus::probe
