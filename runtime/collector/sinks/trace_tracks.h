// Turns the words of the trace rings into one trace: well-nested events, of the functions that it wants.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "collector/process/host.h"
#include "collector/sinks/suspended_calls.h"
#include "timeline/trace_writer.h"
#include "wire/trace_event.h"

namespace nexus::collector {

class TraceTracks {
 public:
  enum class Mode : uint8_t {
    Unknown,
    Unwanted,
    Untimed,
    Timed,
    IfTimed,  // its calls have no time until its site is woken, and those are left out
  };
  using ChooseMode = std::function<Mode(const Function&)>;
  TraceTracks(Host& host, ChooseMode choose_mode) : host_(host), choose_mode_(std::move(choose_mode)) {}

  // Until then, only the rings' threads are followed. This must come before the first function that is wanted.
  void write_to(std::unique_ptr<timeline::TraceWriter> writer, bool is_timeline);
  [[nodiscard]] bool has_writer() const { return writer_ != nullptr; }
  // For a trace that starts late: learns which thread each ring has now.
  void take_threads_from(const TraceTracks& other);

  void define_new_functions();
  [[nodiscard]] bool lacks_origin() const { return !origin_ && has_timed_function_; }
  // Whether the word is an event that has a time in this trace.
  [[nodiscard]] bool is_timed(uint64_t word) const;
  // The count at which the trace's time is 0.
  void set_origin(uint64_t count);

  // `ring` is an index into Host::trace_rings, and `now` a count.
  void convert(size_t ring, std::span<const uint64_t> words, uint64_t now);
  // In a timeline, the calls that are open end here. Those that go on are resumed. Suspended coroutines end
  // here too, and so they do in a text file unless the process has died.
  void cut_open_calls();
  // Leaves a valid file.
  absl::Status flush();
  absl::Status finish();
  [[nodiscard]] uint64_t event_count() const { return event_count_; }

 private:
  struct OpenCall {
    uint32_t function;
    bool timed;
    uint64_t start_ns;
    uint64_t earlier_ns = 0;
  };
  // What the notes have told of the next Resume or Suspend.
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
    bool was_cut = false;  // the writer has seen the open calls end
    Notes notes{};
  };

  static timeline::Event end_of(const OpenCall& call, uint64_t time_ns, uint32_t depth,
                                timeline::EventKind kind);
  void handle_thread_event(Track& track, uint64_t word);
  void handle_note(Track& track, uint64_t word);
  // Completes the event that has just been made.
  void apply_notes(Track& track, const Notes& notes, uint64_t count);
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
  std::unique_ptr<timeline::TraceWriter> writer_;
  bool is_timeline_ = false;
  bool is_flushed_ = true;
  size_t known_functions_ = 0;
  std::vector<Mode> modes_;
  bool has_timed_function_ = false;
  std::optional<uint64_t> origin_;
  std::vector<Track> tracks_;
  absl::flat_hash_map<uint32_t, size_t> named_;  // the tracks that the writer knows, by thread id
  SuspendedCalls suspended_;
  bool has_dropped_events_ = false;
  std::vector<timeline::Event> events_;
  uint64_t event_count_ = 0;
};

}  // namespace nexus::collector
