// The encodings are those of the Arm Architecture Reference Manual, chapter C4.
#include <cstring>

#include "collector/unwind/decoder.h"

namespace nexus::collector {
namespace {

constexpr uint32_t field(uint32_t word, int lowest, int width) {
  return word >> lowest & ((1U << width) - 1);
}
constexpr int64_t signed_field(uint32_t word, int lowest, int width) {
  return static_cast<int32_t>(word << (32 - lowest - width)) >> (32 - width);
}

// Number 31 is the stack pointer in an address and in a sum with a constant, and zero elsewhere.
Register data_register(uint32_t number) {
  return number == 29 ? Register::Fp : number == 30 ? Register::Link : Register::Other;
}
Register address_register(uint32_t number) { return number == 31 ? Register::Sp : data_register(number); }

// A load or store of `count` registers that may also advance its base, before or after the access.
void add_transfer(Instruction& instruction, uint32_t word, int count, int64_t offset, bool advances,
                  bool advances_after) {
  const Register base = address_register(field(word, 5, 5));
  const bool moves_whole_words = field(word, 26, 1) == 0 && field(word, 30, 2) == (count == 2 ? 2 : 3);
  const Effect::Kind kind = field(word, 22, 1) != 0 ? Effect::Kind::Load : Effect::Kind::Store;
  for (int i = 0; i < count && field(word, 26, 1) == 0; ++i) {
    instruction.effects.push_back({kind, data_register(field(word, i * 10, 5)),
                                   moves_whole_words ? base : Register::Other,
                                   (advances_after ? 0 : offset) + (int64_t{i} * 8)});
  }
  if (advances) instruction.effects.push_back({Effect::Kind::Copy, base, base, offset});
}

void add_aarch64_effects(Instruction& instruction, uint32_t word) {
  const uint32_t destination = field(word, 0, 5);
  if ((word & 0xbf80'0000) == 0x9100'0000) {  // add or sub with a constant, which is also mov with sp
    const int64_t constant = int64_t{field(word, 10, 12)} << (12 * field(word, 22, 1));
    instruction.effects = {{Effect::Kind::Copy, address_register(destination),
                            address_register(field(word, 5, 5)),
                            field(word, 30, 1) != 0 ? -constant : constant}};
  } else if ((word & 0x3a00'0000) == 0x2800'0000) {  // a pair
    const uint32_t scale = field(word, 26, 1) != 0 ? 2 + field(word, 30, 2) : 2 + field(word, 31, 1);
    add_transfer(instruction, word, 2, signed_field(word, 15, 7) * (1 << scale), field(word, 23, 1) != 0,
                 field(word, 23, 2) == 1);
  } else if ((word & 0x3b20'0000) == 0x3800'0000) {  // one register, with an offset in bytes
    add_transfer(instruction, word, 1, signed_field(word, 12, 9), field(word, 10, 1) != 0,
                 field(word, 10, 2) == 1);
  } else if ((word & 0x3b00'0000) == 0x3900'0000) {  // one register, with an offset in words
    add_transfer(instruction, word, 1, int64_t{field(word, 10, 12)} * 8, false, false);
  } else if ((word & 0x3f80'0000) == 0x1200'0000 || (word & 0x3f20'0000) == 0x0b20'0000) {
    // Masks and sums with an extended register can write the stack pointer.
    const bool sets_flags = field(word, 29, 2) == 3 && field(word, 27, 1) == 0;
    instruction.effects = {{Effect::Kind::Copy,
                            sets_flags ? data_register(destination) : address_register(destination),
                            Register::Other, 0}};
  } else if ((word & 0x1c00'0000) == 0x1000'0000 ||
             (word & 0x0e00'0000) == 0x0a00'0000) {  // other arithmetic
    instruction.effects = {{Effect::Kind::Copy, data_register(destination), Register::Other, 0}};
  }
}

}  // namespace

std::optional<Instruction> decode_aarch64(std::span<const uint8_t> code, uint64_t address) {
  using Flow = Instruction::Flow;
  uint32_t word = 0;
  if (code.size() < sizeof word) return std::nullopt;
  std::memcpy(&word, code.data(), sizeof word);
  const auto going = [&](Flow flow, int64_t words = 0) {
    return Instruction{sizeof word, flow, address + static_cast<uint64_t>(words * 4)};
  };
  constexpr uint32_t kJumpOfStub = 0xd61f'0220;  // br x17
  if (word == 0xd65f'03c0 || (word & 0xffff'fbff) == 0xd65f'0bff || word == kJumpOfStub)
    return going(Flow::Return);
  if ((word & 0xfc00'0000) == 0x9400'0000 || (word & 0xfeff'f000) == 0xd63f'0000) {
    Instruction call = going(Flow::Call);
    call.effects = {{Effect::Kind::Copy, Register::Link, Register::Other, 0}};
    return call;
  }
  if ((word & 0xfe00'0000) == 0xd600'0000) return going(Flow::ComputedJump);
  if ((word & 0xfc00'0000) == 0x1400'0000) return going(Flow::Jump, signed_field(word, 0, 26));
  if ((word & 0xff00'0000) == 0x5400'0000 || (word & 0x7e00'0000) == 0x3400'0000)
    return going(Flow::Branch, signed_field(word, 5, 19));
  if ((word & 0x7e00'0000) == 0x3600'0000) return going(Flow::Branch, signed_field(word, 5, 14));
  if (word >> 16 == 0 || (word & 0xffe0'001f) == 0xd420'0000) return going(Flow::Trap);
  Instruction instruction = going(Flow::Next);
  add_aarch64_effects(instruction, word);
  return instruction;
}

}  // namespace nexus::collector
