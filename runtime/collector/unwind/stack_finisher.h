// Finishes the stacks that the probe could not, and teaches it the rules that it lacked.
#pragma once

#include <cstdint>
#include <optional>

#include "collector/unwind/address_space.h"
#include "collector/unwind/raw_sample.h"
#include "collector/unwind/stack.h"
#include "collector/unwind/unwind_tables.h"

namespace nexus::collector {

class StackFinisher {
 public:
  StackFinisher(Host& host, AddressSpace& addresses) : host_(host), addresses_(addresses) {}

  Stack finish(const RawSample& sample);
  // Whether the stack that was finished last shows that longjmp has left the scope: it is whole, and passes the place
  // of the scope's frame without returning to its caller.
  bool rules_out(const RawSample& sample, const Stack& stack, const wire::RecordScope& scope);

 private:
  struct Cursor {
    wire::Registers at;
    bool knows_fp;
    bool met_anchor = false;
  };

  // These two return false if the stack must end with what they have added.
  bool add_walked(const RawSample& sample, std::span<const uint64_t> keys, Stack& stack);
  bool step(const RawSample& sample, const Step& rule, Cursor& cursor) const;

  Stack::Root walk(const RawSample& sample, Cursor& cursor, Stack& stack);
  Stack::Root recover_fp(const RawSample& sample, const Step& rule, const Cursor& cursor, Stack& stack);
  Step learn(uint64_t key, const Place& place);
  Place place_of(const RawSample& sample, uint64_t key);
  [[nodiscard]] uint64_t strip(uint64_t return_address) const;

  Host& host_;
  AddressSpace& addresses_;
  UnwindTables tables_;
  uint64_t last_sp_ = 0;  // how far the last walk has come
};

}  // namespace nexus::collector
