// Turns timestamped trace events into the self time of each stack, and the calls of each function.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/status/statusor.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "profile/named_locations.h"
#include "profile/reading.h"
#include "profile/trace_line.h"

namespace nexus::profile {

class TraceLogReader {
 public:
  explicit TraceLogReader(const TracePart& part) : part_(part) {}

  // Whether the event could be used: an exit needs its enter.
  bool read_event(const TraceLine& event, int64_t time_ns);
  [[nodiscard]] bool is_too_large() const { return budget_.exceeded(); }
  [[nodiscard]] int64_t earliest_ns() const { return earliest_ns_; }
  // Calls that are still open last until the log's latest time.
  absl::StatusOr<Profile> finish();

  // The timeline formats have slices in place of events: a call, or a stretch of a coroutine's.
  void begin_slice(uint32_t tid, std::string_view name, int64_t time_ns);
  // Ends the thread's innermost slice, and says whether there was one. A coroutine's has the call's duration
  // until the slice began, which is 0 in the first.
  bool end_slice(uint32_t tid, int64_t time_ns, bool suspends, std::optional<int64_t> earlier_ns);
  // An empty name changes nothing.
  void name_thread(uint32_t tid, std::string_view name);
  absl::StatusOr<Reading> finish_slices();

 private:
  // A stack. A thread's root has no parent, and the thread's id in place of a location.
  struct Node {
    uint32_t parent = 0;
    uint32_t location = 0;
    int64_t self_ns = 0;
  };
  struct OpenCall {
    uint32_t node = 0;
    int64_t start_ns = 0;
    int64_t earlier_ns = 0;
    bool is_copied = false;  // its slice is open in the copy
  };
  struct Thread {
    uint32_t tid = 0;
    std::string name;
    uint32_t root = 0;
    int64_t time_ns = 0;
    std::vector<OpenCall> calls;
    absl::flat_hash_map<uint32_t, uint32_t> open;  // how often each location is among the calls
  };
  struct FunctionCalls {
    uint64_t calls = 0;
    uint64_t extra_slices = 0;  // each makes one call look like two
    uint64_t ended = 0;
    bool lacks_durations = false;  // the trace does not say which of its stretches belong to one call
    Timing timing;
  };

  Thread& thread_of(uint32_t tid);
  uint32_t child_of(uint32_t parent, uint32_t location);
  [[nodiscard]] bool is_in_range(int64_t time_ns) const {
    return time_ns >= part_.range.start_ns && time_ns < part_.range.end_ns;
  }
  [[nodiscard]] int64_t clamp_to_range(int64_t time_ns) const {
    return std::clamp(time_ns, part_.range.start_ns, part_.range.end_ns);
  }
  void begin_copy(const Thread& thread, OpenCall& call, int64_t time_ns);
  void end_copy(const Thread& thread, OpenCall& call, bool suspends);
  void advance(Thread& thread, int64_t time_ns);
  // Takes the innermost call off the thread and gives its location.
  uint32_t leave(Thread& thread, bool suspends = false);
  // Takes the innermost call off the thread, and counts its duration.
  void end_call(Thread& thread);
  absl::Status add_samples(Profile& profile);

  TracePart part_;
  MemoryBudget budget_;
  NamedLocations locations_;
  std::vector<Node> nodes_;
  absl::flat_hash_map<uint64_t, uint32_t> children_;  // by parent and location
  std::map<uint32_t, Thread> threads_;
  std::vector<FunctionCalls> functions_;  // by location
  int64_t earliest_ns_ = INT64_MAX;
  int64_t latest_ns_ = 0;
};

}  // namespace nexus::profile
