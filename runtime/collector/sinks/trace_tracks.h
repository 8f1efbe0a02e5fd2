// Turns the words of the trace rings into the events of one trace. Each ring has a track, which follows the thread that
// uses the ring and its open calls, so that the writer gets every thread's events well nested.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <optional>

#include "collector/process/host.h"
#include "collector/sinks/slice_labels.h"
#include "collector/sinks/suspended_calls.h"
#include "timeline/trace_writer.h"
#include "wire/trace_event.h"

namespace nexus::collector {

class TraceTracks {
 public:
  // What the trace does with a function's calls.
  enum class Mode : uint8_t {
    Unknown,  // no such function has been published
    Unwanted,
    Untimed,
    Timed,
    IfTimed,  // keeps only events that have a time, and none from before the origin
  };
  using ChooseMode = std::function<Mode(const Function&)>;
  TraceTracks(Host& host, ChooseMode choose_mode) : host_(host), choose_mode_(std::move(choose_mode)) {}

  // Without a writer, all functions are unwanted. A timeline is a format that needs an end for every call.
  void write_to(timeline::TraceWriter& writer, bool is_timeline);
  // For a trace that starts late: learns which thread each ring has now.
  void take_threads_from(const TraceTracks& other);

  void define_new_functions();
  [[nodiscard]] bool lacks_origin() const { return !origin_ && has_timed_function_; }
  // Whether the word is an event that has a time in this trace.
  [[nodiscard]] bool is_timed(uint64_t word) const;
  // The count at which the trace's time is 0.
  void set_origin(uint64_t count);

  // `ring` is an index into Blocks::trace_rings, and `now` a count.
  void convert(size_t ring, std::span<const uint64_t> words, uint64_t now);
  // While this is set, calls that begin are left out whole, and counted.
  void set_dropping(bool is_dropping) { is_dropping_ = is_dropping && !is_hidden_; }
  // Between these two the writer gets no events. Calls that are open at either count are cut there: like coroutines, they
  // are suspended and resumed, and keep their true durations. A second call of either changes nothing.
  void hide(uint64_t count);
  void show(uint64_t count);
  // For a writer that has started its file anew.
  void repeat_definitions();
  // Ends the open calls of a timeline now; those that go on after all are resumed. It also ends suspended coroutines,
  // except in the text file of a process that has died.
  void cut_open_calls();
  // Leaves a valid file.
  absl::Status flush();
  absl::Status finish();
  [[nodiscard]] uint64_t event_count() const { return event_count_; }
  // The events that the probe or this trace has dropped.
  [[nodiscard]] uint64_t dropped_count() const;

 private:
  struct OpenCall {
    uint32_t function;
    bool timed;
    uint64_t start_ns;
    uint64_t earlier_ns = 0;
    uint32_t open_dropped = 0;  // the track's, as this call began
    bool has_arguments = false;
    uint64_t coroutine = 0;  // the id of the call, if this stretch has resumed one
  };
  // What the words before a coroutine's Resume or Suspend have told of it.
  struct Notes {
    uint64_t call = 0;
    wire::Note how = wire::Note::Resumes;
    uint64_t start = 0;  // the low bits of a count
  };
  struct Track {
    uint32_t tid = 0;
    wire::ThreadName name{};
    bool is_named = false;  // the writer knows the thread
    std::string written_name{};
    uint64_t last_ns = 0;
    std::vector<OpenCall> open{};
    uint32_t open_dropped = 0;  // the dropped calls that are open inside the last of `open`
    bool was_cut = false;       // the writer has seen the open calls end
    Notes notes{};
    SliceLabels labels{};
    std::vector<timeline::Arguments> open_arguments{};    // of the open calls that have any
    std::vector<timeline::Arguments> unsent_arguments{};  // of the events in the batch
  };

  static timeline::Event end_of(const OpenCall& call, uint64_t time_ns, uint32_t depth,
                                timeline::EventKind kind);
  [[nodiscard]] uint64_t time_of(uint64_t count) const;
  // Converts the Enter and Exit words of timed functions at the start of `words`, and returns how many there were.
  size_t convert_plain(Track& track, std::span<const uint64_t> words, uint64_t now);
  // Returns false if the word is garbage.
  bool convert_word(Track& track, uint64_t word, uint64_t now);
  void handle_thread_event(Track& track, uint64_t word);
  void handle_note(Track& track, uint64_t word);
  // These two complete the event that has just been made. The stretch is still the track's innermost open call.
  void resume_coroutine(Track& track, const Notes& notes, uint64_t count);
  void end_stretch(Track& track, const Notes& notes);
  void look_for_dropped_events();
  void end_suspended_calls(uint64_t time_ns);
  void begin_thread(Track& track);
  void end_thread(Track& track);
  void cut(Track& track, uint64_t time_ns);
  void resume(Track& track);
  void rename(Track& track, std::string name);
  void send(Track& track);

  Host& host_;
  ChooseMode choose_mode_;
  timeline::TraceWriter* writer_ = nullptr;
  bool is_timeline_ = false;
  bool is_flushed_ = true;
  size_t known_functions_ = 0;
  std::vector<Mode> modes_;
  bool has_timed_function_ = false;
  std::optional<uint64_t> origin_;
  uint64_t time_scale_ =
      static_cast<uint64_t>(host_.setup.ns_per_count * 0x1p48);  // nanoseconds in 2^48 counts
  std::vector<Track> tracks_;
  absl::flat_hash_map<uint32_t, size_t> named_;  // the tracks that the writer knows, by thread id
  SuspendedCalls suspended_;
  std::vector<timeline::AsyncSlice> unsent_slices_;
  bool is_hidden_ = false;
  bool is_dropping_ = false;
  bool has_dropped_events_ = false;
  uint64_t dropped_count_ = 0;
  timeline::EventBatch batch_;
  uint64_t event_count_ = 0;
};

}  // namespace nexus::collector
