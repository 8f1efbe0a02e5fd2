// One process's answer to an HTTP request for a trace: the calls that begin while the request is served, in Perfetto's
// format. Calls that are open at its end are cut off there.
#pragma once

#include <memory>

#include "base/system.h"
#include "collector/listen/request_queue.h"
#include "collector/sinks/trace_drain.h"

namespace nexus::collector {

class TraceRequest {
 public:
  // `origin` is the count at which the trace begins.
  TraceRequest(Host& host, TraceDrain& drain, Request& request, uint64_t origin);
  ~TraceRequest() { drain_.detach(tracks_); }

  bool is_full();
  Part finish();

 private:
  TraceDrain& drain_;
  Request& request_;
  base::Descriptor file_;
  size_t size_ = 0;
  std::unique_ptr<timeline::TraceWriter> writer_;
  TraceTracks tracks_;
};

}  // namespace nexus::collector
