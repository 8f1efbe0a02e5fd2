// A Perfetto trace of the calls that begin in a window. Those that are open at its end are cut off there.
#pragma once

#include <memory>

#include "base/system.h"
#include "collector/listen/request_queue.h"
#include "collector/sinks/trace_drain.h"

namespace nexus::collector {

class TraceWindow {
 public:
  // No event that it gets is older than the count `origin`.
  TraceWindow(Host& host, TraceDrain& drain, Request& order, uint64_t origin);
  ~TraceWindow() { drain_.detach(tracks_); }

  bool is_full();
  Part finish();

 private:
  TraceDrain& drain_;
  Request& order_;
  base::Descriptor file_;
  size_t size_ = 0;
  TraceTracks tracks_;
};

}  // namespace nexus::collector
