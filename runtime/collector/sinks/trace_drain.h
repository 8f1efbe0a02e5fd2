// Moves events from the rings to the trace file.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "collector/host.h"
#include "collector/sinks/file_claim.h"
#include "timeline/trace_writer.h"

namespace nexus::collector {

class TraceDrain {
 public:
  // `stream` is a copy of the program's descriptor, if trace_file names one that was open at the start.
  explicit TraceDrain(Host& host, base::Descriptor stream = {})
      : host_(host), stream_(std::move(stream)), claims_(host.setup().pid, host.setup().forked != 0) {}

  // Takes what is in the rings now. Returns whether more is likely to be there at once.
  bool drain(absl::FunctionRef<void()> show_progress = [] {});
  // Leaves a valid file, and returns whether all has been written.
  bool flush();
  // The process is ending: in a timeline, the calls that are open end here. Those that go on are resumed.
  void end(bool summarises);
  void finish();

 private:
  struct OpenCall {
    uint32_t function;
    bool timed;
    uint64_t start_ns;
  };
  struct Track {
    uint32_t tid = 0;
    wire::ThreadName name{};
    std::string written_name;
    uint64_t last_ns = 0;
    std::vector<OpenCall> open;
    bool was_cut = false;  // the writer has seen the open calls end
  };
  enum class Mode : uint8_t { Unknown, Untimed, Timed };

  void open_file();
  void define_new_functions();
  void find_origin(uint64_t now);
  void convert(Track& track, std::span<const uint64_t> words, uint64_t now);
  void handle_thread_event(Track& track, uint64_t word);
  void cut(Track& track, uint64_t time_ns);
  void resume(Track& track);
  void rename(Track& track, std::string name);
  void send(const Track& track);
  // Says the first failure, and stays false from then on.
  bool succeeds(const absl::Status& status);

  Host& host_;
  base::Descriptor stream_;
  FileClaims claims_;
  std::string path_;
  bool is_timeline_ = false;
  bool has_failed_ = false;
  bool is_flushed_ = true;
  std::unique_ptr<timeline::TraceWriter> writer_;
  size_t known_functions_ = 0;
  std::vector<Mode> modes_;
  std::optional<uint64_t> origin_;
  std::vector<Track> tracks_;
  std::vector<uint64_t> words_;
  std::vector<timeline::Event> events_;
  uint64_t event_count_ = 0;
};

}  // namespace nexus::collector
