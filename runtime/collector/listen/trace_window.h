// A Perfetto trace of the calls that begin in a window. Those that are open at its end are cut off there.
#pragma once

#include <memory>

#include "base/system.h"
#include "collector/listen/board.h"
#include "collector/listen/window.h"
#include "collector/sinks/trace_drain.h"

namespace nexus::collector {

class TraceWindow final : public Window {
 public:
  // No event that it gets is older than the count `origin`.
  TraceWindow(Host& host, TraceDrain& drain, Order& order, uint64_t origin);
  ~TraceWindow() override { drain_.detach(tracks_); }

  bool is_full() override;
  Part finish() override;

 private:
  TraceDrain& drain_;
  Order& order_;
  base::Descriptor file_;
  size_t size_ = 0;
  TraceTracks tracks_;
};

}  // namespace nexus::collector
