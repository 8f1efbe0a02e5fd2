// Gathers the notes that come before a labelled call's Enter, and turns them into the arguments of its slice.
#pragma once

#include <string>

#include "timeline/trace_writer.h"

namespace nexus::collector {

class SliceLabels {
 public:
  void add_note(uint64_t word);
  [[nodiscard]] bool has_notes() const { return !bytes_.empty(); }
  [[nodiscard]] timeline::Arguments arguments() const;

 private:
  std::string bytes_;
};

}  // namespace nexus::collector
