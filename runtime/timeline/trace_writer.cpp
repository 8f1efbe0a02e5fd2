#include "timeline/trace_writer.h"

#include "options/printable.h"
#include "timeline/format_writer.h"

namespace nexus::timeline {

std::string printable(std::string_view name) {
  std::string text;
  options::for_each_printable(name, [&](std::string_view piece) { text += piece; });
  return text;
}

std::unique_ptr<TraceWriter> make_trace_writer(int descriptor, const std::string& path, uint32_t pid,
                                               std::string_view process_name) {
  const Destination destination{descriptor, path, pid, process_name};
  if (path.ends_with(".json")) return make_json_writer(destination);
  if (path.ends_with(".pftrace")) return make_perfetto_writer(destination);
  return make_text_writer(destination);
}

}  // namespace nexus::timeline
