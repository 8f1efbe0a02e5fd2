// The call stack of a sample, once it is unwound. Its frames have no names yet.
#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "collector/symbols/frame.h"

namespace nexus::collector {

// A coroutine that is suspended at a co_await.
struct Awaiter {
  Frame frame;
  uint32_t function;  // its index if it is profiled, and else 0

  bool operator==(const Awaiter&) const = default;
};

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

  absl::InlinedVector<Frame, 12> frames;  // leaf first
  Root root = Root::None;
  bool is_stopped = false;  // by a signal or a debugger, which is shown as a frame below the leaf
  std::string target{};     // the file, pipe or socket that the leaf sleeps on, if that is known
  // If a coroutine is running: how many frames there are up to its own, and the coroutines that await it, the innermost first.
  uint32_t coroutine_frames = 0;
  std::vector<Awaiter> awaiters{};

  bool operator==(const Stack&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const Stack& stack) {  // NOLINT(readability-identifier-naming)
    return Hash::combine(std::move(hash), stack.frames, stack.root, stack.is_stopped);
  }
};

// Compares and hashes as the stack does, and is cheap to copy.
class SharedStack {
 public:
  SharedStack() = default;
  explicit SharedStack(std::shared_ptr<const Stack> stack) : stack_(std::move(stack)) {}

  const Stack& operator*() const {
    static const Stack kEmpty;
    return stack_ != nullptr ? *stack_ : kEmpty;
  }
  const Stack* operator->() const { return &**this; }
  bool operator==(const SharedStack& other) const { return stack_ == other.stack_ || **this == *other; }
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const SharedStack& stack) {  // NOLINT(readability-identifier-naming)
    return Hash::combine(std::move(hash), *stack);
  }

 private:
  std::shared_ptr<const Stack> stack_;
};

}  // namespace nexus::collector
