// What the code at a frame tells about the way to its caller, whatever the sample.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <set>

#include "collector/symbols/frame.h"
#include "collector/unwind/instructions.h"
#include "collector/unwind/process_memory.h"
#include "collector/unwind/step.h"
#include "collector/unwind/unwind_table.h"

namespace nexus::collector {

// How control left a frame.
enum class Pause : uint8_t {
  Call,
  Signal,  // at any instruction
  Kernel,  // the thread is blocked, in a system call or in a page fault
};

struct FrameFacts {
  // What a return address leads to.
  enum class Arrival : uint8_t {
    AfterCall,      // or the return from a signal handler, or an instruction that was interrupted
    Trampoline,     // code with no unwind table and no call before it, as at the root of a fiber
    FunctionStart,  // which a fiber may have for its root too, but so has any pointer to a function
    Nowhere,        // the word is no return address
  };
  Step step;
  Arrival arrival = Arrival::AfterCall;
  bool is_from_table = false;
  bool seems_to_keep_fp = false;  // of generated code with no step: the last prologue before it sets one up

  auto operator<=>(const FrameFacts&) const = default;
};

// What has been worked out of binaries for any process.
class FactsOfFiles {
  friend class FrameFactsCache;

  std::mutex mutex_;
  absl::flat_hash_map<const Binary*, std::unique_ptr<UnwindTable>> tables_;
  // Samples meet new instructions for hours, and nearly all of them have facts that were seen before.
  std::set<FrameFacts> distinct_;
  absl::flat_hash_map<std::pair<Frame, Pause>, const FrameFacts*> facts_;
};

class FrameFactsCache {
 public:
  FrameFactsCache(uint16_t machine, const ProcessMemory& memory, FactsOfFiles& files)
      : machine_(machine), memory_(memory), files_(files) {}

  FrameFacts of(const Frame& frame, Pause pause);
  // Cheaper than `of`, for words that may not be return addresses at all.
  [[nodiscard]] bool may_return_to(const Frame& frame) const;
  std::optional<uint64_t> function_start(const Frame& frame);
  std::optional<Step::Saved> place_of_register(const Frame& frame, unsigned number);

 private:
  struct Generated {
    Surroundings code;
    FrameFacts facts;
  };

  FrameFacts work_out(const Frame& frame, Pause pause, const Surroundings& code);
  [[nodiscard]] bool follows_fp_prologue(uint64_t address) const;
  FrameFacts of_generated(const Frame& frame, Pause pause);
  std::span<uint8_t> read(const Binary* binary, uint64_t address, std::span<uint8_t> buffer) const;
  [[nodiscard]] std::optional<Surroundings> surroundings_of(const Frame& frame) const;
  UnwindTable& table_of(const Binary& binary);

  uint16_t machine_;
  const ProcessMemory& memory_;
  FactsOfFiles& files_;
  absl::flat_hash_map<std::pair<uint64_t, Pause>, Generated> generated_;
};

}  // namespace nexus::collector
