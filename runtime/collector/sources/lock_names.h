// What the program's symbols tell of locks: their names, and whether a thread that seems to wait for one does.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/container/node_hash_map.h>

#include <cstdint>
#include <string>

#include "collector/samples/record.h"
#include "collector/symbols/symbol_table.h"
#include "collector/symbols/variable_names.h"
#include "collector/unwind/address_space.h"
#include "collector/unwind/raw_sample.h"

namespace nexus::collector {

class LockNames {
 public:
  explicit LockNames(AddressSpace& addresses) : addresses_(addresses) {}

  // Adds the lock that the thread holds, and the one that it waits for. The record has its stack.
  void add_to(Record& record, const RawSample& raw);

 private:
  // A global's name, or else the address. No two locks get the same.
  std::string name_of(uint64_t lock);
  std::string name_global(const Frame& place, uint64_t lock);
  // Whether the stack ends in one of glibc's functions that take such a lock.
  bool is_lock_wait(const Stack& stack, const RawSample& raw);
  [[nodiscard]] bool waits_on_word_of_glibc(const Stack& stack, const RawSample& raw) const;

  AddressSpace& addresses_;
  absl::node_hash_map<const Binary*, SymbolTable> functions_;
  absl::node_hash_map<const Binary*, VariableNames> variables_;
  absl::flat_hash_map<std::pair<const Binary*, uint64_t>, std::string> names_;
  absl::flat_hash_set<std::string> taken_names_;
};

}  // namespace nexus::collector
