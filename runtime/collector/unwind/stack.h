#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "collector/symbols/frame.h"

namespace nexus::collector {

struct Stack {
  // Anything but None is shown as a frame, above the outermost one.
  enum class Root : uint8_t {
    None,
    Truncated,
    Incomplete,
    Unsampled,
    Lost,
    Loading,
    Kernel,
    UnsampledKernel
  };

  std::vector<Frame> frames;  // leaf first
  Root root = Root::None;

  bool operator==(const Stack&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const Stack& stack) {  // NOLINT(readability-identifier-naming)
    return Hash::combine(std::move(hash), stack.frames, stack.root);
  }
};

}  // namespace nexus::collector
