// How to get from a frame to its caller, in terms of the stack pointer, the frame pointer and the return address.
#pragma once

#include <cstdint>
#include <optional>

#include "wire/unwind_rule.h"

namespace nexus::collector {

struct Step {
  enum class Kind : uint8_t {
    Steps,
    Outermost,     // the frame has no caller
    NeverReturns,  // its code ends in a trap, and so does not show where the return address is
    FromRegister,  // the base is `base.offset` above `base_register`, which a walk does not carry along
    Unknown,
  };
  enum class Origin : uint8_t { Register, Base, Sp, Fp };
  // A value is saved in memory at `offset` from the origin, or is still in its register.
  struct Saved {
    Origin origin;
    int64_t offset;
    auto operator<=>(const Saved&) const = default;
  };

  // The default is a plain frame-pointer frame.
  Kind kind = Kind::Steps;
  // The base is the caller's stack pointer. It is this address, or else the word stored there plus an offset.
  Saved base{Origin::Fp, 16};
  std::optional<int64_t> offset_of_stored_base = std::nullopt;
  Saved fp{Origin::Base, -16};
  Saved return_address{Origin::Base, -8};
  bool is_signal_frame = false;
  uint8_t base_register = 0;  // a DWARF number

  auto operator<=>(const Step&) const = default;
  [[nodiscard]] bool is_plain() const { return *this == Step{}; }
  // Absent if the probe could not follow the step.
  [[nodiscard]] std::optional<wire::Rule> as_rule() const;
};

}  // namespace nexus::collector
