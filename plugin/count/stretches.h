// Divides a function's blocks into stretches, and decides at which of them the running sum goes to the thread's counters.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <vector>

#include "count/costs.h"

namespace nexus::plugin {

// A part of a block, whose work is counted as it begins.
struct Stretch {
  llvm::Instruction* start = nullptr;
  uint64_t units = 0;
  llvm::Value* length = nullptr;  // of the memcpy or the like just before it
  bool flushes = false;           // the sum so far, with this stretch, goes to a counter
};

// The units that a block has lost by a change of the function's shape. They are negative for a jump that was added.
using Corrections = llvm::DenseMap<const llvm::BasicBlock*, int64_t>;

// The sum is flushed before control may leave the function for good, and after a loop, which so has a place in stacks.
class Stretches {
 public:
  // It changes the function, but no path's work.
  explicit Stretches(llvm::Function& function);

  // Never empty.
  [[nodiscard]] const std::vector<Stretch>& of(const llvm::BasicBlock& block) const {
    return by_block_.find(&block)->second;
  }
  [[nodiscard]] bool ends_flushed(const llvm::BasicBlock& block) const { return of(block).back().flushes; }
  [[nodiscard]] uint64_t units(const llvm::Instruction& instruction) const {
    return nexus_code_.holds(instruction) ? 0 : units_of(instruction);
  }
  // The compiler's guess, in no unit.
  [[nodiscard]] uint64_t frequency(const llvm::BasicBlock& block) const {
    return frequencies_.getBlockFreq(&block).getFrequency();
  }
  [[nodiscard]] const llvm::LoopInfo& loops() const { return loops_; }

 private:
  std::vector<Stretch> divide(llvm::BasicBlock& block) const;
  [[nodiscard]] bool follows_loop(const llvm::BasicBlock& block) const;

  Corrections corrections_;  // this comes first, since the rest must see the function's new shape
  NexusCode nexus_code_;
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  llvm::BranchProbabilityInfo probabilities_;
  llvm::BlockFrequencyInfo frequencies_;
  llvm::DenseMap<const llvm::BasicBlock*, std::vector<Stretch>> by_block_;
};

}  // namespace nexus::plugin
