// Detours on aarch64. A branch replaces the function's first instruction.
#pragma once

#include <array>

#include "probe/modules/thunk.h"

namespace nexus::probe::cpu {

constexpr uint64_t kLongestBranch = 128 << 20;

inline void add_jump(Code& code, uint64_t target) {
  const uint64_t distance = target - code.end();
  if (distance + kLongestBranch < 2 * kLongestBranch)
    return code.add_integer(static_cast<uint32_t>(0x1400'0000 | (distance >> 2 & 0x3ff'ffff)));
  // ldr x17, 8; br x17
  code.add_integer(uint64_t{0xd61f'0220'5800'0051});
  code.add_integer(target);
}

struct DetourSite {
  uint64_t function;

  [[nodiscard]] Reach reach() const { return {function - kLongestBranch, 2 * kLongestBranch}; }

  [[nodiscard]] std::array<Code, 1> jumps_to(uint64_t thunk) const {
    Code code(function);
    add_jump(code, thunk);
    return {code};
  }

  static void add_way_to(Code& code, uint64_t hook) { add_jump(code, hook); }

  // Returns false for an instruction that cannot be moved.
  bool add_original(Code& code) const {
    const uint32_t first = *reinterpret_cast<const uint32_t*>(function);
    const auto signed_field = [first](int low, int bits) -> int64_t {
      return static_cast<int32_t>(first << (32 - low - bits)) >> (32 - bits);
    };
    const bool tests_bit = (first & 0x7e00'0000) == 0x3600'0000;
    if ((first & 0xfc00'0000) == 0x1400'0000) {
      add_jump(code, function + (4 * signed_field(0, 26)));
      return true;
    }
    if (tests_bit || (first & 0x7e00'0000) == 0x3400'0000) {
      // The opposite test skips the jump that this one would have taken.
      const int bits = tests_bit ? 14 : 19;
      Code taken(code.end() + 4);
      add_jump(taken, function + (4 * signed_field(5, bits)));
      code.add_integer(static_cast<uint32_t>(((first ^ 1 << 24) & ~(((1U << bits) - 1) << 5)) |
                                             (1 + (taken.size() / 4)) << 5));
      code.copy(taken.data(), taken.size());
    } else if ((first & 0x9f00'0000) == 0x9000'0000 && (first & 31) != 17) {
      // For adrp, a load of its result and a branch around that.
      code.add_integer(0x5800'0040 | (first & 31));
      code.add_integer(uint32_t{0x1400'0003});
      code.add_integer((function & ~uint64_t{0xfff}) +
                       (4096 * ((4 * signed_field(5, 19)) + (first >> 29 & 3))));
    } else if (is_bound_to_its_place(first)) {
      return false;
    } else {
      code.add_integer(first);
    }
    add_jump(code, function + 4);
    return true;
  }

  // These are adr, a literal's load, bl, a conditional branch, and a debugger's breakpoint.
  static bool is_bound_to_its_place(uint32_t word) {
    return (word & 0x1f00'0000) == 0x1000'0000 || (word & 0x3b00'0000) == 0x1800'0000 ||
           (word & 0xfc00'0000) == 0x9400'0000 || (word & 0xff00'0000) == 0x5400'0000 ||
           (word & 0xffe0'0000) == 0xd420'0000;
  }
};

template <class Attempt>
bool try_detour_sites(uint64_t function, size_t /*size*/, Attempt attempt) {
  return attempt(DetourSite{function});
}

inline void store_instruction(const Code& jump) {
  uint32_t word = 0;
  std::memcpy(&word, jump.data(), sizeof word);
  __atomic_store_n(reinterpret_cast<uint32_t*>(jump.start()), word, __ATOMIC_RELEASE);
}

constexpr size_t kShortestDetour = 4;
constexpr uint64_t kCodeAlignment = 4;

}  // namespace nexus::probe::cpu
