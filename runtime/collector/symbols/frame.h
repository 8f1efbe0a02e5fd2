#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "collector/symbols/binary.h"

namespace nexus::collector {

// A place in code. Binaries live as long as the collector does.
struct Frame {
  const Binary* binary;  // null for generated code, and for a file that is not known
  uint64_t address;      // within the binary, if there is one; it points into the running instruction

  bool operator==(const Frame&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const Frame& frame) {  // NOLINT(readability-identifier-naming)
    return Hash::combine(std::move(hash), frame.binary, frame.address);
  }
};

// A place in an annotated function, whose site knows its symbol even if the binary is stripped.
struct AnnotatedCode {
  Frame frame;
  std::string symbol;
};

}  // namespace nexus::collector
