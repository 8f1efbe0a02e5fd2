// One session's work for HTTP requests: it tells the probe what they want, and opens and closes their recordings.
//
// A request begins and ends at an "edge", which is a turn in which the accounts are flushed.
#pragma once

#include <array>

#include "collector/listen/sites.h"
#include "collector/listen/trace_request.h"
#include "collector/recording/ended_calls.h"
#include "collector/recording/recorder.h"

namespace nexus::collector {

class OpenRequests {
 public:
  OpenRequests(Host& host, RequestQueue& queue, Recorder& recorder, TraceDrain& traces,
               AddressSpace& addresses);

  struct Plan {
    bool wants_samples = false;  // after this turn
    bool has_edge = false;
    uint64_t longest_sleep_ns = UINT64_MAX;
  };
  // A turn starts with this, and ends with make_edges() once the recorder has had its samples.
  Plan plan_turn(uint64_t now_ns);
  void make_edges(bool is_sampling);

  [[nodiscard]] bool counts_waits() const { return counts_waits_; }

  // The process is ending, and its part in each request ends with it.
  void close_all();

 private:
  enum class Stage : uint8_t {
    Asked,
    Opening,  // in this turn
    Open,
    LastLook,  // the watcher is to look at every thread once more
    Closing,   // in this turn
    Ended,     // sampling goes on, and each thread's next sample may still cover some of its time
    Done,      // in this turn
  };
  struct Entry {
    std::shared_ptr<Request> request;
    bool uses_totals = false;  // it is answered from totals_, and has no recording of its own
    uint64_t until_ns = 0;     // when the stage ends at the latest
    uint64_t asked_at = 0;     // a count
    Stage stage = Stage::Asked;
    uint32_t ticket = 0;
    uint64_t opened_ns = 0;
    bool matches_site = false;
    Recording* recording = nullptr;
    Coverage coverage{};
    std::unique_ptr<EndedCalls> calls{};
    Recording::Baseline earlier_totals{};
    std::unique_ptr<TraceRequest> trace{};
  };

  bool take_requests(uint64_t now_ns);
  // Returns false if the entry is done.
  bool advance(Entry& entry, uint64_t now_ns);
  [[nodiscard]] bool has_answered(const Entry& entry) const;
  [[nodiscard]] bool has_totals() const;
  [[nodiscard]] std::optional<Part> obstacle_to(const Query& query);
  [[nodiscard]] std::optional<Part> unmatched(const std::string& glob) const;
  void open(Entry& entry);
  void end(Entry& entry);
  void deliver(Entry& entry);
  void remove(std::optional<Entry>& entry);
  void publish_demand();
  uint32_t ring_bell();

  Host& host_;
  Recorder& recorder_;
  TraceDrain& traces_;
  const Binary* main_binary_;
  const uint64_t started_ns_ = base::now_ns();
  Sites sites_;
  std::optional<RequestQueue::Inbox> inbox_;
  Recording& totals_;                                             // of memory, since the process's start
  std::array<std::optional<Entry>, wire::kMaxRequests> entries_;  // at the places of their globs
  std::array<std::string, wire::kMaxRequests> trace_globs_;       // as they are published
  uint32_t ticket_ = 0;
  uint32_t wall_call_ = 0;
  bool counts_waits_ = false;
};

}  // namespace nexus::collector
