// What a binary's .eh_frame says about the stack pointer, the frame pointer and the return address.
//
// libdw finds and interprets the entries. Its own unwinder is not used: it needs every register, and it does not
// tell the rules that the probe is to learn.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <memory>
#include <optional>

#include "collector/symbols/frame.h"
#include "wire/unwind_rule.h"

namespace nexus::collector {

struct Step {
  enum class Kind : uint8_t { Steps, Outermost, Unsupported };
  enum class Origin : uint8_t { Register, Base, Sp, Fp };
  // A value saved in memory, at `offset` from the origin, or still in its register.
  struct Saved {
    Origin origin;
    int64_t offset;
    bool operator==(const Saved&) const = default;
  };

  // The default is a plain frame-pointer frame.
  Kind kind = Kind::Steps;
  Saved base{Origin::Fp, 16};  // the caller's stack pointer is this address, or is stored there
  bool base_is_stored = false;
  Saved fp{Origin::Base, -16};
  Saved return_address{Origin::Base, -8};
  bool is_signal_frame = false;

  bool operator==(const Step&) const = default;
  [[nodiscard]] bool is_plain() const { return *this == Step{}; }
  // Absent if the probe could not follow it.
  [[nodiscard]] std::optional<wire::Rule> as_rule() const;
};

class UnwindTables {
 public:
  UnwindTables();
  ~UnwindTables();

  // Code without a table is taken to keep a frame pointer.
  Step step_at(const Frame& frame);
  std::optional<uint64_t> function_start(const Frame& frame);

 private:
  class Table;
  Table& table_of(const Binary& binary);

  absl::flat_hash_map<const Binary*, std::unique_ptr<Table>> tables_;
  absl::flat_hash_map<Frame, Step> steps_;
};

}  // namespace nexus::collector
