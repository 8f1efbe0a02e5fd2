// Words that have left the trace rings, and wait until it is known whether they are kept. A copy shares the words.
#pragma once

#include <absl/functional/function_ref.h>

#include <deque>
#include <memory>

#include "collector/sinks/trace_tracks.h"

namespace nexus::collector {

// All times are counts.
class TraceHistory {
 public:
  // `ring` and `now` are as for TraceTracks::convert.
  void add(size_t ring, std::span<const uint64_t> words, uint64_t now);
  // Moves the events from before `until` to `tracks`. Returns false if it has stopped early, since `has_room` said no.
  bool release(uint64_t until, TraceTracks& tracks, absl::FunctionRef<bool()> has_room);

  [[nodiscard]] size_t bytes() const { return bytes_; }
  // The time of the latest event that it has ever had.
  [[nodiscard]] uint64_t latest() const { return latest_; }
  // Releasing until this time frees some memory.
  [[nodiscard]] uint64_t end_of_oldest() const;

 private:
  struct Chunk {
    std::shared_ptr<const std::vector<uint64_t>> words;
    size_t released = 0;
    uint64_t now = 0;
    uint64_t last = 0;  // the time of its last event, or 0

    [[nodiscard]] size_t bytes() const { return (words->size() * sizeof(uint64_t)) + 128; }
  };

  std::vector<std::deque<Chunk>> rings_;
  size_t bytes_ = 0;
  uint64_t latest_ = 0;
};

}  // namespace nexus::collector
