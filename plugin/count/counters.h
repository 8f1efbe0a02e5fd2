// The code that takes work off a thread's counters, as <nexus/abi.h> describes it.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace nexus::plugin {

class Counters {
 public:
  // Gives the module the constructor that asks the runtime where the counters are.
  explicit Counters(llvm::Module& module);

  // Returns whether the counter has run out. `function` is the name that chooses the counter.
  llvm::Instruction& subtract(llvm::IRBuilder<>& builder, llvm::Value& units, llvm::StringRef function) const;
  // Splits the block after `has_run_out`, which subtract has made.
  void sample_if(llvm::Instruction& has_run_out) const;
  // Splits it likewise, and returns the end of the new block that runs if the counter has run out.
  static llvm::Instruction& branch_on(llvm::Instruction& has_run_out);

 private:
  llvm::GlobalVariable& offset_;
  llvm::Function& sample_;
};

// Enters the function in the table from which the collector knows the code that counts.
void list_as_counted(llvm::Function& function);
bool is_listed_as_counted(const llvm::Function& function);

}  // namespace nexus::plugin
