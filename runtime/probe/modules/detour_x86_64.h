// Detours on x86-64.
//
// Another thread may have stopped between any two instructions, so a jump replaces only one: the first, or one that only
// pushes come before. That is often shorter than a jump's five bytes. A short jump then leads to one in the padding around
// the function. Without padding, the bytes that follow the instruction stay, and serve as the high bytes of the jump's
// distance. They decide where the thunk must lie, and prefixes before the jump give more choices.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "probe/modules/thunk.h"

namespace nexus::probe::cpu {

struct Instruction {
  enum class Kind : uint8_t {
    Plain,
    Push,     // of a register
    Landing,  // endbr64
    Jump,
    Branch,
    Call,
  };
  const uint8_t* bytes;
  Kind kind = Kind::Plain;
  uint8_t size = 0;
  uint8_t condition = 0;
  uint8_t distance_at = 0;  // where the distance from the instruction's end is, if it has one
  uint8_t distance_size = 0;

  [[nodiscard]] uint64_t start() const { return reinterpret_cast<uint64_t>(bytes); }
  [[nodiscard]] uint64_t end() const { return start() + size; }
  [[nodiscard]] uint64_t target() const {
    if (distance_size == 1) return end() + static_cast<int8_t>(bytes[distance_at]);
    int32_t distance = 0;
    std::memcpy(&distance, bytes + distance_at, sizeof distance);
    return end() + distance;
  }

  void take_distance(Kind new_kind, uint8_t its_size) {
    kind = new_kind;
    distance_at = size;
    distance_size = its_size;
    size += its_size;
  }

  // `form` is a letter of kForms.
  void take_data(char form, uint8_t word, bool is_wide) {
    if (form == 'b' || form == 'B') size += 1;
    if (form == 'z' || form == 'Z') size += word;
    if (form == 'q') size += is_wide ? 8 : word;
    if (form == 'j' || form == 'J') take_distance(Kind::Jump, form == 'j' ? 1 : 4);
    if (form == 'c' || form == 'C') take_distance(Kind::Branch, form == 'c' ? 1 : 4);
    if (form == 'L') take_distance(Kind::Call, 4);
  }

  void take_operands() {
    const uint8_t mode = bytes[size] >> 6;
    uint8_t base = bytes[size++] & 7;
    if (mode == 0 && base == 5) return take_distance(Kind::Plain, 4);
    if (mode != 3 && base == 4) base = bytes[size++] & 7;
    if (mode == 1) size += 1;
    if (mode == 2 || (mode == 0 && base == 5)) size += 4;
  }
};

// What follows each opcode. m: operands; b and z: a byte or a word of data, and B and Z those after operands; q: data of the
// operand's size; t: test and its relatives; f: the group of inc, jmp and push; j, J, c, C and L: short and long jumps, branches
// and a call; p: a push; -: nothing. Those with a space start no function.
constexpr std::string_view kForms =
    "mmmmbz  mmmmbz  mmmmbz  mmmmbz  mmmmbz  mmmmbz  mmmmbz  mmmmbz  "
    "                pppppppp           m    zZbB    cccccccccccccccc"
    "BZ Bmmmmmmmm m  -       --              bz      bbbbbbbbqqqqqqqq"
    "BB -  BZ        mmmm                    LJ j          tt      ff";
// The same after 0x0f.
constexpr std::string_view kEscapedForms =
    "                mm    mmm     mm        mm      "
    "                mmmmmmmmmmmmmmmm       m                    m mm"
    "              mmCCCCCCCCCCCCCCCCmmmmmmmmmmmmmmmm   m           m"
    "      mmm B mmmm                      m                        m"
    "                ";
static_assert(kForms.size() == 256 && kEscapedForms.size() == 256);

// Knows the instructions that compilers start functions with.
inline std::optional<Instruction> decode(uint64_t address) {
  using Kind = Instruction::Kind;
  Instruction found{reinterpret_cast<const uint8_t*>(address)};
  const uint8_t* const bytes = found.bytes;
  uint8_t& size = found.size;
  uint8_t word = 4;
  for (; size < 4 && std::string_view("\x2e\x3e\x64\x66\xf2\xf3").find(static_cast<char>(bytes[size])) < 6;
       ++size) {
    if (bytes[size] == 0x66) word = 2;
  }
  const bool is_wide = bytes[size] >> 3 == 0x48 >> 3;
  if (is_wide) word = 4;
  if (bytes[size] >> 4 == 4) ++size;
  const bool is_escaped = bytes[size] == 0x0f;
  if (is_escaped) ++size;
  const uint8_t opcode = bytes[size++];
  const char form = (is_escaped ? kEscapedForms : kForms)[opcode];
  const bool has_operands = std::string_view("mBZtf").find(form) < 5;
  const uint8_t extension = has_operands ? bytes[size] >> 3 & 7 : 0;
  // An indirect call would return into the thunk, which has no unwind table.
  if (form == ' ' || (form == 'f' && extension == 2)) return std::nullopt;
  if (has_operands) found.take_operands();
  found.condition = opcode & 15;
  if (form == 't' && extension == 0) size += opcode == 0xf6 ? 1 : word;
  found.take_data(form, word, is_wide);
  if (form == 'p' && size <= 2) found.kind = Kind::Push;
  if (size == 4 && std::memcmp(bytes, "\xf3\x0f\x1e\xfa", 4) == 0) found.kind = Kind::Landing;
  return found;
}

inline bool is_near(uint64_t from, uint64_t to) { return to - from + 0x7fff'ff00 < 0xffff'fe00; }

inline void add_jump(Code& code, uint64_t target) {
  if (is_near(code.end(), target)) {
    code.add({0xe9});
    code.add_integer(static_cast<uint32_t>(target - code.end() - 4));
  } else {
    code.add({0xff, 0x25, 0, 0, 0, 0});
    code.add_integer(target);
  }
}

// A place for the jump.
struct DetourSite {
  uint64_t function;
  Instruction replaced;  // only pushes and a landing come before it
  uint64_t padding;      // where the long jump goes, or 0 if in the instruction's place
  uint8_t prefixes;

  [[nodiscard]] uint64_t jump_start() const { return padding != 0 ? padding : replaced.start(); }
  [[nodiscard]] uint64_t jump_end() const { return jump_start() + prefixes + 5; }
  // How many bytes of the distance may be chosen.
  [[nodiscard]] int free_bytes() const {
    return padding != 0 ? 4 : std::min(replaced.size - prefixes - 1, 4);
  }

  [[nodiscard]] Reach reach() const {
    if (free_bytes() == 4) return {jump_end() - (1 << 30), uint64_t{1} << 31};
    const int32_t count = 1 << (8 * free_bytes());
    int32_t distance = 0;
    std::memcpy(&distance, replaced.bytes + prefixes + 1, sizeof distance);
    return {jump_end() + (distance & -count), static_cast<uint64_t>(count)};
  }

  // To be stored in this order.
  [[nodiscard]] std::array<Code, 2> jumps_to(uint64_t thunk) const {
    Code far(jump_start());
    for (int i = 0; i < prefixes; ++i) far.add({0x2e});
    far.add({0xe9});
    const uint64_t distance = thunk - jump_end();
    far.copy(&distance, free_bytes());
    Code near(replaced.start());
    if (padding != 0) near.add({0xeb, static_cast<uint8_t>(padding - replaced.start() - 2)});
    return {far, near};
  }

  // Takes the pushes back, so that the hook finds what the function did.
  void add_way_to(Code& code, uint64_t hook) const {
    for (const uint8_t* end = replaced.bytes; end != reinterpret_cast<const uint8_t*>(function);) {
      if (end[-1] == 0xfa) break;
      const bool has_prefix = end - 1 != reinterpret_cast<const uint8_t*>(function) && end[-2] >> 4 == 4;
      if (has_prefix) code.add({end[-2]});
      code.add({static_cast<uint8_t>(end[-1] + 8)});
      end -= has_prefix ? 2 : 1;
    }
    add_jump(code, hook);
  }

  // Returns false if the instruction's data are out of reach.
  bool add_original(Code& code) const {
    using Kind = Instruction::Kind;
    code.copy(reinterpret_cast<const void*>(function), replaced.start() - function);
    if (replaced.kind == Kind::Jump || replaced.kind == Kind::Call) {
      if (replaced.kind == Kind::Call) add_push(code, replaced.end());
      add_jump(code, replaced.target());
      return true;
    }
    if (replaced.kind == Kind::Branch) {
      Code taken(code.end() + 2);
      add_jump(taken, replaced.target());
      code.add({static_cast<uint8_t>(0x70 | (replaced.condition ^ 1)), static_cast<uint8_t>(taken.size())});
      code.copy(taken.data(), taken.size());
    } else if (replaced.distance_size == 0) {
      code.copy(replaced.bytes, replaced.size);
    } else {
      const uint64_t end = code.end() + replaced.size;
      if (!is_near(end, replaced.target())) return false;
      code.copy(replaced.bytes, replaced.distance_at);
      code.add_integer(static_cast<uint32_t>(replaced.target() - end));
      code.copy(replaced.bytes + replaced.distance_at + 4, end - code.end());
    }
    add_jump(code, replaced.end());
    return true;
  }

  static void add_push(Code& code, uint64_t value) {
    code.add({0x68});
    code.add_integer(static_cast<uint32_t>(value));
    code.add({0xc7, 0x44, 0x24, 0x04});
    code.add_integer(static_cast<uint32_t>(value >> 32));
  }
};

// Whether five or more bytes, up to a multiple of 16, are what assemblers and linkers put between functions.
inline bool is_padding(uint64_t start) {
  const uint64_t end = (start | 15) + 1;
  if (start % 16 == 0 || end - start < 5) return false;
  using namespace std::string_view_literals;
  constexpr std::array kFillers = {"\xcc"sv,
                                   "\x90"sv,
                                   "\x66"sv,
                                   "\x2e"sv,
                                   "\x0f\x1f\0"sv,
                                   "\x0f\x1f\x40\0"sv,
                                   "\x0f\x1f\x44\0\0"sv,
                                   "\x0f\x1f\x80\0\0\0\0"sv,
                                   "\x0f\x1f\x84\0\0\0\0\0"sv};
  for (std::string_view rest(reinterpret_cast<const char*>(start), end - start); !rest.empty();) {
    const auto* const filler =
        std::ranges::find_if(kFillers, [&](std::string_view each) { return rest.starts_with(each); });
    if (filler == kFillers.end()) return false;
    rest.remove_prefix(filler->size());
  }
  return true;
}

// The address of padding that a short jump at the function's start can reach, or 0.
inline uint64_t padding_near(uint64_t function, size_t size) {
  if (size < 112 && is_padding(function + size)) return function + size;
  // The page before may not be there.
  if (function % 16 != 0 || function % 4096 == 0) return 0;
  for (uint64_t start = function - 5; start > function - 16; --start) {
    if (is_padding(start)) return start;
  }
  return 0;
}

template <class Attempt>
bool try_instruction(uint64_t function, size_t size, const Instruction& instruction, Attempt attempt) {
  const uint64_t block_end = (function | 15) + 1;
  if (instruction.size >= 2 && instruction.size < 5 && instruction.start() + 2 <= block_end) {
    const uint64_t padding = padding_near(function, size);
    if (padding != 0 && attempt(DetourSite{function, instruction, padding, 0})) return true;
  }
  for (uint8_t prefixes = 0; prefixes < std::min<int>(instruction.size, 4); ++prefixes) {
    const DetourSite site{function, instruction, 0, prefixes};
    if (site.jump_end() > std::min(function + size, block_end)) break;
    // A debugger will take its breakpoint out again.
    const std::span kept(instruction.bytes + instruction.size, 4 - site.free_bytes());
    if (std::ranges::count(kept, 0xcc) == 0 && attempt(site)) return true;
  }
  return false;
}

// Tries places for the jump until `attempt` returns true.
template <class Attempt>
bool try_detour_sites(uint64_t function, size_t size, Attempt attempt) {
  using Kind = Instruction::Kind;
  for (uint64_t next = function; next < function + std::min<size_t>(size, 14);) {
    const std::optional<Instruction> instruction = decode(next);
    if (!instruction) break;
    if (try_instruction(function, size, *instruction, attempt)) return true;
    if (instruction->kind != Kind::Push && (instruction->kind != Kind::Landing || next != function)) break;
    next = instruction->end();
  }
  return false;
}

// The jump lies within 16 aligned bytes, which a CPU fetches at once.
inline void store_instruction(const Code& jump) {
  const uint64_t start = std::min(jump.start(), (jump.start() | 15) - 7);
  uint64_t word = 0;
  std::memcpy(&word, reinterpret_cast<const void*>(start), sizeof word);
  std::memcpy(reinterpret_cast<char*>(&word) + (jump.start() - start), jump.data(), jump.size());
  asm volatile("xchg %0, (%1)" : "+r"(word) : "r"(start) : "memory");
}

constexpr size_t kShortestDetour = 5;
constexpr uint64_t kCodeAlignment = 1;

}  // namespace nexus::probe::cpu
