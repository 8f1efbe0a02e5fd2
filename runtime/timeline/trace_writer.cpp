#include "timeline/trace_writer.h"

#include "options/trace_format.h"
#include "timeline/format_writer.h"

namespace nexus::timeline {

std::unique_ptr<TraceWriter> make_trace_writer(const Destination& destination) {
  const options::TraceFormat format = options::trace_format_of(destination.path);
  if (format == options::TraceFormat::Json) return make_json_writer(destination);
  if (format == options::TraceFormat::Perfetto) return make_perfetto_writer(destination);
  return make_text_writer(destination);
}

}  // namespace nexus::timeline
