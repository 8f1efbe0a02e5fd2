// What the collector sees of coroutines: the calls that are suspended, their waits, and who awaits the one that runs.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "wire/header.h"
#include "wire/stopwatch.h"

namespace nexus::wire {

// A profiled call has one of these from its first suspension to its end. Whichever thread runs the call writes it.
struct alignas(64) CoroutineCall {
  std::atomic<uint64_t> call;       // its id, which is set last; 0 for a free entry
  std::atomic<Stopwatch> duration;  // in counts
  // With clock=wall. It goes by sampled_count while neither the call nor any coroutine that it awaits is running.
  std::atomic<Stopwatch> waited;
  std::atomic<uint64_t>
      ended_at;  // a count, if the call has ended and is kept; the collector then frees its entries
  uint32_t function;
  uint32_t tid;  // of the thread that the call was on as it got the entry
  ThreadName thread;
  uint32_t number;               // no other entry of the process has it
  std::atomic<uint16_t> labels;  // a LabelSetId: those that the call had as it last suspended or ended
};
static_assert(sizeof(CoroutineCall) == 64);

// A call's time at one co_await. The waits of the coroutines that it has awaited there lie inside it, so they make a tree.
struct CoroutineWait {
  std::atomic<uint64_t> call;     // as in the CoroutineCall, and set last
  std::atomic<Stopwatch> waited;  // it goes by CoroutineCall::waited, and includes the inner waits
  uint64_t place;                 // as in <nexus/abi.h>, or kBusyLoop
  uint32_t number;
  uint32_t owner;               // the number of the CoroutineCall
  std::atomic<uint32_t> outer;  // the number of the wait that it lies in, or 0
  // While the outer wait lasts, this tells apart the coroutines that are awaited at once. Only one of them will keep its
  // waits, which then have 0 here.
  std::atomic<uint32_t> branch;
};

// The last part of the outer wait, in which the thread that ended it was running other calls without a pause.
constexpr uint64_t kBusyLoop = 1;
// Coroutines that are awaited through more than this many others have no waits of their own.
constexpr size_t kMostAwaiters = 128;

// An address of code has 48 bits. Above it, this word has the index of a profiled function, or 0.
constexpr int kPlaceBits = 48;
constexpr uint64_t address_in(uint64_t word) { return word % (uint64_t{1} << kPlaceBits); }

// These two lie in the program's own memory, and their pointers are its addresses.
struct Awaiter {
  uint64_t outer;  // the Awaiter of the coroutine that awaits this one, or 0
  uint64_t place;  // of its co_await, with its function if it is profiled; 0 while it runs
};
// The innermost coroutine on a thread that no other coroutine has simply called.
struct RunningCoroutine {
  uint64_t return_address;  // of its frame; 0 if there is none
  uint64_t code;            // a return address within it
  uint64_t awaiter;
};

// A record has the first two words of the RunningCoroutine, and then the places of its awaiters, the innermost first.
constexpr size_t kMostAwaitWords = 2 + kMostAwaiters;

// Returns how many words it has written. `read` gives the Awaiter at an address, which may be changing. Safe in signal handlers.
template <class Read>
size_t list_awaiters(const RunningCoroutine& running, uint64_t* words, Read read) {
  if (running.return_address == 0) return 0;
  size_t count = 0;
  words[count++] = running.return_address;
  words[count++] = running.code;
  for (uint64_t next = running.awaiter; next != 0 && count < kMostAwaitWords;) {
    const Awaiter awaiter = read(next);
    if (awaiter.place == 0) break;
    words[count++] = awaiter.place;
    next = awaiter.outer;
  }
  return count;
}

// The nearest count that lies between the end of `delay` and that of `duration`.
inline uint64_t count_in_window(const Header& header, const Setup& setup, uint64_t count) {
  const auto count_at = [&](uint64_t ns) {
    const double counts = static_cast<double>(ns - std::min(ns, setup.origin_ns)) / setup.ns_per_count;
    return setup.origin_count + static_cast<uint64_t>(std::min(counts, 1e18));
  };
  return std::min(std::max(count, count_at(header.window_start_ns.load(std::memory_order_relaxed))),
                  count_at(header.window_end_ns.load(std::memory_order_relaxed)));
}

// `count`, which lies in the window, less the time spent in nexus::pause(). So it stands still while nothing is sampled.
inline uint64_t sampled_count(const Header& header, uint64_t count) {
  return count - header.time_paused.load(std::memory_order_relaxed).read(count);
}

}  // namespace nexus::wire
