// Finishes the stacks that the probe could not, and teaches it the rules that it lacked.
//
// A stack is true from leaf to root, or its root is Incomplete. Every frame, whoever has walked it, first enters a
// stack through admit(), which holds that rule.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "collector/samples/stack.h"
#include "collector/unwind/address_space.h"
#include "collector/unwind/frame_facts.h"
#include "collector/unwind/passed_frames.h"
#include "collector/unwind/raw_sample.h"

namespace nexus::collector {

class StackFinisher {
 public:
  StackFinisher(AddressSpace& addresses, FactsOfFiles& facts)
      : program_(addresses.program()),
        addresses_(addresses),
        facts_(program_.setup.machine, addresses.memory(), facts) {}

  Stack finish(const RawSample& sample);
  // Whether the stack that was finished last shows that longjmp has left the scope: it is whole, and passes the place
  // of the scope's frame without returning to its caller.
  bool rules_out(const RawSample& sample, const Stack& stack, const wire::RecordScope& scope);
  // The frame of the scope's own function, if the stack shows which that is.
  std::optional<Frame> frame_of(const RawSample& sample, const Stack& stack, const wire::RecordScope& scope);

 private:
  struct Cursor {
    wire::Registers at;
    Pause pause;
    bool knows_fp;
    bool was_guessed = false;  // the step that led here had no table and no return to go by
    bool met_scope = false;
  };
  // What admit() has found: how the stack ends, or else the step to the next frame.
  struct Admission {
    std::optional<Stack::Root> root;
    FrameFacts facts{};
    Place::Kind place{};
  };

  Stack find_frames(const RawSample& sample);
  void add_awaiters(const RawSample& sample, Stack& stack);
  Admission admit(const RawSample& sample, const Cursor& cursor, Stack& stack);
  [[nodiscard]] bool is_root(const RawSample& sample, const Cursor& cursor, const FrameFacts& facts) const;
  void publish(uint64_t key, Place::Kind place, const Step& step);
  // Returns the root, unless the walk may go on after these frames.
  std::optional<Stack::Root> add_walked(const RawSample& sample, std::span<const uint64_t> keys, Pause pause,
                                        Stack& stack);
  Stack::Root walk(const RawSample& sample, Cursor& cursor, Stack& stack);
  std::optional<Stack::Root> step(const RawSample& sample, const Step& rule, Cursor& cursor) const;
  bool leads_to_caller(const RawSample& sample, const Step& rule, Cursor cursor);
  std::optional<Step> guess_step(const RawSample& sample, const Cursor& cursor, bool seems_to_keep_fp);
  std::optional<uint64_t> read_register(const RawSample& sample, const Cursor& cursor, const Stack& stack,
                                        unsigned number);
  std::optional<Step> choose_step(const RawSample& sample, const Admission& admitted, Cursor& cursor,
                                  const Stack& stack);
  bool is_return_address(const RawSample& sample, uint64_t word);
  Stack::Root recover_fp(const RawSample& sample, const Step& rule, const Cursor& cursor, Stack& stack);
  std::function<bool(const Frame&)> is_caller_of(const RawSample& sample, uint64_t return_address);
  Place place_of(const RawSample& sample, uint64_t key);
  [[nodiscard]] uint64_t strip(uint64_t return_address) const;

  Program program_;
  AddressSpace& addresses_;
  FrameFactsCache facts_;
  PassedFrames passed_;
  uint64_t last_sp_ = 0;  // how far the last walk has come
};

}  // namespace nexus::collector
