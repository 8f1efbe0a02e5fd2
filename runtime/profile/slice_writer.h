// Writes slices, given by name, through a trace writer. The caller keeps each track's slices nested and in order.
#pragma once

#include <optional>

#include "profile/interner.h"
#include "timeline/trace_writer.h"

namespace nexus::profile {

class SliceWriter {
 public:
  // The format must need no durations, as Perfetto's does not.
  explicit SliceWriter(timeline::TraceWriter& writer) : writer_(writer) {}

  [[nodiscard]] timeline::TraceWriter& writer() const { return writer_; }
  void begin(uint32_t track, std::string_view name, int64_t time_ns) {
    const size_t known = names_.strings().size();
    const uint32_t id = names_.intern(name);
    if (id == known) writer_.define_function(id, name);
    const timeline::Event event{static_cast<uint64_t>(time_ns), 0, id, 0, timeline::EventKind::Enter, true};
    writer_.write(track, {&event, 1});
  }
  // Ends the innermost slice. One that is only a part of its call `suspends` it, or follows `earlier_ns` of it, or both.
  void end(uint32_t track, int64_t time_ns, bool suspends = false, std::optional<int64_t> earlier_ns = {}) {
    const timeline::EventKind kind = suspends ? timeline::EventKind::Suspend : timeline::EventKind::Exit;
    const timeline::Event event{static_cast<uint64_t>(time_ns),
                                0,
                                0,
                                0,
                                kind,
                                true,
                                earlier_ns.has_value(),
                                false,
                                static_cast<uint64_t>(earlier_ns.value_or(0))};
    writer_.write(track, {&event, 1});
  }

 private:
  timeline::TraceWriter& writer_;
  Interner names_;
};

}  // namespace nexus::profile
