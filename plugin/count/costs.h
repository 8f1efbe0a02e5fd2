// How many units of work each instruction of a function stands for.
#pragma once

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Function.h>

#include <cstdint>

namespace nexus::plugin {

// memcpy, memmove and memset cost one more unit for each 2^4 bytes.
constexpr unsigned kBytesPerUnitShift = 4;

// An instruction that is run costs one unit. Phis, fixed stack slots and hints to the optimizer are not run. A return
// is counted as its function begins, so that nothing has to follow a tail call.
uint64_t units_of(const llvm::Instruction& instruction);

// The length of a memcpy or the like, if it is not a constant.
llvm::Value* variable_length_of(const llvm::Instruction& instruction);

// A function of the runtime or of its headers, or one that the plugin has made.
bool is_nexus_function(const llvm::Function& function);

// The instructions that open and close scopes. Which of them run depends on the options and on timing, so they are free.
class NexusCode {
 public:
  explicit NexusCode(const llvm::Function& function);

  [[nodiscard]] bool holds(const llvm::Value& value) const { return values_.contains(&value); }

 private:
  void add_with_users(const llvm::Instruction& first);
  void add_arguments(const llvm::Instruction& user);
  void add_branches_around(const llvm::BasicBlock& block);

  llvm::SmallPtrSet<const llvm::Value*, 32> values_;
};

}  // namespace nexus::plugin
