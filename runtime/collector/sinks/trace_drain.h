// Moves events from the rings to the trace file, and to the traces of open windows.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <string>
#include <vector>

#include "collector/process/host.h"
#include "collector/sinks/output_files.h"
#include "collector/sinks/trace_tracks.h"

namespace nexus::collector {

class TraceDrain {
 public:
  // `stream` is a copy of the program's descriptor, if trace_file names one that was open at the start.
  TraceDrain(Host& host, OutputFiles& outputs, base::Descriptor stream = {});

  // Takes what is in the rings now. Returns whether more is likely to be there at once.
  bool drain(absl::FunctionRef<void()> show_progress = [] {});
  // Leaves a valid file, and returns whether all has been written.
  bool flush();
  // The process is ending: in a timeline, the calls that are open end here. Those that go on are resumed.
  void end(bool summarises);
  void finish();

  // `tracks` gets the events that are drained between these two.
  void attach(TraceTracks& tracks);
  void detach(TraceTracks& tracks) { std::erase(attached_, &tracks); }

 private:
  void open_file();
  void define_new_functions();
  void find_origin(uint64_t now);
  // Says the first failure, and stays false from then on.
  bool succeeds(const absl::Status& status);

  Host& host_;
  base::Descriptor stream_;
  OutputFiles& outputs_;
  std::string path_;
  bool has_failed_ = false;
  size_t known_functions_ = 0;
  TraceTracks file_;
  std::vector<TraceTracks*> attached_{&file_};
  std::vector<uint64_t> words_;
};

}  // namespace nexus::collector
