// The traced coroutines that have suspended and not yet ended. One may resume on another thread, whose ring may be read
// first, so its events may come in any order.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "timeline/trace_writer.h"
#include "wire/stopwatch.h"

namespace nexus::collector {

class SuspendedCalls {
 public:
  // The end of a running stretch.
  struct Stretch {
    uint64_t from_ns = 0;
    uint64_t until_ns = 0;
    wire::Stopwatch duration{};  // of the call, by the same clock
    uint32_t function = 0;
    uint32_t tid = 0;
    bool has_begun = false;  // the call's body has run
  };
  using Whole = std::optional<timeline::AsyncSlice>;

  void resume(uint64_t id) {
    --entries_[id].balance;
    forget_if_done(id);
  }
  // These two return the whole call once both its first stretch and its last are known. Only the first has `arguments`.
  Whole suspend(uint64_t id, const Stretch& stretch, std::optional<timeline::Arguments> arguments) {
    Entry& entry = add(id, stretch);
    ++entry.balance;
    if (arguments) entry.arguments = std::move(arguments);
    return take_if_whole(id, entry);
  }
  Whole end(uint64_t id, const Stretch& stretch) {
    Entry& entry = add(id, stretch);
    entry.has_ended = true;
    return take_if_whole(id, entry);
  }

  struct Rest {
    std::vector<Stretch> suspended;  // the last of each call whose body has begun, the earliest first
    std::vector<timeline::AsyncSlice> slices;
  };
  // Empties the set. The calls that are suspended end at `time_ns`.
  Rest take(uint64_t time_ns) {
    Rest rest;
    for (auto& [id, entry] : std::exchange(entries_, {})) {
      const bool is_suspended = entry.balance > 0 && entry.latest.has_begun;
      if (is_suspended) rest.suspended.push_back(entry.latest);
      if (is_suspended || entry.has_ended)
        rest.slices.push_back(slice_of(entry, entry.has_ended ? 0 : time_ns));
    }
    std::ranges::sort(rest.suspended, {}, &Stretch::until_ns);
    std::ranges::sort(rest.slices, {}, &timeline::AsyncSlice::until_ns);
    return rest;
  }

  // For a call of which only the last stretch is known.
  static timeline::AsyncSlice slice_of(const Stretch& last) {
    Entry entry{.latest = last};
    return slice_of(entry, 0);
  }

 private:
  struct Entry {
    int64_t balance = 0;  // suspensions less resumptions
    uint64_t from_ns = UINT64_MAX;
    Stretch latest{};
    std::optional<timeline::Arguments> arguments{};
    bool has_ended = false;
  };

  Entry& add(uint64_t id, const Stretch& stretch) {
    Entry& entry = entries_[id];
    if (stretch.has_begun) entry.from_ns = std::min(entry.from_ns, stretch.from_ns);
    if (stretch.until_ns >= entry.latest.until_ns && !entry.has_ended) entry.latest = stretch;
    return entry;
  }

  // The duration tells the start of a call that has not yielded, whichever of its stretches are still to come.
  static timeline::AsyncSlice slice_of(Entry& entry, uint64_t time_ns) {
    const uint64_t until_ns = std::max(time_ns, entry.latest.until_ns);
    const uint64_t from_ns = until_ns - std::min(until_ns, entry.latest.duration.read(until_ns));
    return {entry.latest.function, entry.latest.tid, std::min(entry.from_ns, from_ns), until_ns,
            std::exchange(entry.arguments, {}).value_or(timeline::Arguments())};
  }

  Whole take_if_whole(uint64_t id, Entry& entry) {
    Whole whole;
    if (entry.has_ended && entry.arguments) {
      whole = slice_of(entry, 0);
      entry = {entry.balance};
    }
    forget_if_done(id);
    return whole;
  }

  void forget_if_done(uint64_t id) {
    const Entry& entry = entries_[id];
    if (entry.balance == 0 && !entry.arguments && !entry.has_ended) entries_.erase(id);
  }

  absl::flat_hash_map<uint64_t, Entry> entries_;
};

}  // namespace nexus::collector
