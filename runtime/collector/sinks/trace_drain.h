// Empties the trace rings into the trace file and into the traces of HTTP requests. It also answers the probe, when that
// asks for the trace to be flushed or finished.
//
// While the file is behind, events stay in the rings, and `trace_overflow` decides what a thread does with a full one.
// Requests read ahead meanwhile. If the file has stalled, or a request would lose events for it, the rings are emptied
// anyway, and only the file drops calls.
#pragma once

#include "collector/sinks/trace_file.h"
#include "collector/sinks/trace_keeper.h"

namespace nexus::collector {

class TraceDrain {
 public:
  // `stream` is a copy of the program's descriptor, if trace_file names one that was open at the start.
  TraceDrain(Host& host, OutputFiles& outputs, base::Descriptor stream = {});

  // With trace_keep=slow, each drain must follow a listing of the calls.
  [[nodiscard]] bool wants_calls() const { return host_.setup.keeps_slow_traces != 0; }
  void add_calls(std::span<const Call> calls, uint64_t lost) {
    if (keeper_ != nullptr) keeper_->add_calls(calls, lost);
  }
  // Takes what is in the rings now. Returns how long the caller may sleep.
  uint64_t drain();
  // Ends the trace of a process that is gone, and waits for the file unless it stalls. The destructor waits for the rest.
  void finish();

  // `tracks` gets the events that are drained between these two.
  void attach(TraceTracks& tracks);
  void detach(TraceTracks& tracks) { requests_.erase(&tracks); }

 private:
  // What the probe had asked for by some time.
  struct Tickets {
    uint32_t flush = 0;
    uint32_t finish = 0;
    uint64_t time = 0;  // a count
  };
  // A pass takes all that the rings held when it began. It pauses while the file is behind.
  struct Pass {
    Tickets tickets;
    std::vector<uint64_t> words_left;  // by ring
    uint64_t now = 0;                  // a count
  };

  // Returns how many words each ring holds, and learns of their functions.
  std::vector<uint64_t> measure_rings();
  [[nodiscard]] Tickets read_tickets() const;
  void feed_requests();
  void begin_pass();
  // Returns whether the pass has ended.
  bool continue_pass();
  // Whether the file can take more events now, if only to drop them.
  bool has_room();
  void pass_on(size_t ring, uint64_t now);
  void end_pass();
  TraceTracks& output() { return keeper_ != nullptr ? keeper_->output() : tracks_; }
  void define_new_functions();
  void find_origin(uint64_t now);
  void answer_probe();
  void stop_waiting_for_file();

  Host& host_;
  base::Descriptor stream_;
  OutputFiles& outputs_;
  size_t known_functions_ = 0;
  std::unique_ptr<TraceFile> file_;
  bool is_stalled_ = false;
  bool has_warned_ = false;
  TraceTracks tracks_;                   // of the file
  std::unique_ptr<TraceKeeper> keeper_;  // null with trace_keep=all
  TraceTracks threads_;   // follows the rings for requests, while a keeper holds back `tracks_`
  Tickets last_tickets_;  // as the last drain ended
  bool is_ending_ = false;
  // The traces of requests, each with its position in every ring.
  absl::flat_hash_map<TraceTracks*, std::vector<uint64_t>> requests_;
  std::unique_ptr<Pass> pass_;
  uint32_t flush_ticket_ = 0;
  uint32_t finish_ticket_ = 0;
  std::string summary_;  // for the line at exit, until the file is complete
  uint64_t flushed_at_ns_ = base::now_ns();
  std::vector<uint64_t> words_;
};

}  // namespace nexus::collector
