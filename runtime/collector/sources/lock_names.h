// What the program's symbols tell of locks: their names, and whether a thread that seems to wait for one does.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include <cstdint>
#include <string>

#include "collector/symbols/symbol_table.h"
#include "collector/symbols/variable_names.h"
#include "collector/unwind/address_space.h"
#include "collector/unwind/stack.h"

namespace nexus::collector {

class LockNames {
 public:
  explicit LockNames(AddressSpace& addresses) : addresses_(addresses) {}

  // A global's name, or else the address.
  std::string name_of(uint64_t lock);
  // Whether the stack ends in one of glibc's functions that take such a lock.
  bool is_lock_wait(const Stack& stack, wire::LockKind kind);

 private:
  AddressSpace& addresses_;
  absl::node_hash_map<const Binary*, SymbolTable> functions_;
  absl::node_hash_map<const Binary*, VariableNames> variables_;
  absl::flat_hash_map<Frame, std::string> names_;
};

}  // namespace nexus::collector
