// Reduces a machine instruction to what it does to the flow of control and to the three registers of a stack walk.
#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <optional>
#include <span>

namespace nexus::collector {

// x86-64 has no link register, so its `ret` is written as a load into one.
enum class Register : uint8_t { Sp, Fp, Link, Other };

struct Effect {
  enum class Kind : uint8_t {
    Copy,   // subject = base + offset
    Load,   // subject = the word at base + offset
    Store,  // the word at base + offset = subject
  };
  Kind kind;
  Register subject;
  Register base;
  int64_t offset;
};

struct Instruction {
  enum class Flow : uint8_t {
    Next,
    Padding,  // a nop, or a mark that opens a function
    Call,
    Jump,    // to `target`
    Branch,  // to `target`, or on
    Return,  // to the link register; a tail call through the global offset table counts as one
    ComputedJump,
    Trap,
  };
  uint64_t size = 0;
  Flow flow = Flow::Next;
  uint64_t target = 0;
  absl::InlinedVector<Effect, 3> effects{};
};

// Absent if `code` does not start with an instruction.
std::optional<Instruction> decode_x86_64(std::span<const uint8_t> code, uint64_t address);
std::optional<Instruction> decode_aarch64(std::span<const uint8_t> code, uint64_t address);

}  // namespace nexus::collector
