#include "count/count.h"

#include <llvm/ADT/PostOrderIterator.h>

#include "compat.h"
#include "count/counters.h"
#include "count/places.h"
#include "count/stretches.h"

namespace nexus::plugin {
namespace {

// The work that is not yet flushed. Its constant part costs nothing until paths with different ones meet.
struct RunningSum {
  llvm::Value* variable = nullptr;
  uint64_t constant = 0;  // it wraps

  bool operator==(const RunningSum&) const = default;

  llvm::Value* value(llvm::IRBuilder<>& builder) const {
    if (variable == nullptr) return builder.getInt64(constant);
    return constant == 0 ? variable : builder.CreateAdd(variable, builder.getInt64(constant));
  }
};

class FunctionCounter {
 public:
  FunctionCounter(llvm::Function& function, const Counters& counters)
      : function_(function), counters_(counters), stretches_(function) {}

  void run() {
    for (const llvm::BasicBlock& block : function_) {
      if (stretches_.ends_flushed(block)) at_end_[&block] = {};
      if (llvm::any_of(stretches_.of(block), [](const Stretch& each) { return each.flushes; }))
        places_[&block] = place_of_sum(block, stretches_);
    }
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function_)) {
      RunningSum sum = sum_at_start(*block);
      for (const Stretch& stretch : stretches_.of(*block)) count(stretch, sum);
      at_end_[block] = sum;
    }
    for (const RunningSum& merged : merged_)
      fill(*llvm::cast<llvm::PHINode>(merged.variable), merged.constant);
    for (llvm::Instruction* has_run_out : llvm::reverse(tests_)) counters_.sample_if(*has_run_out);
  }

 private:
  // Where sums differ, the most frequent predecessor passes its own on as it is, and the others make up the difference.
  RunningSum sum_at_start(llvm::BasicBlock& block) {
    const llvm::BasicBlock* usual = nullptr;
    bool all_agree = true;
    for (const llvm::BasicBlock* before : llvm::predecessors(&block)) {
      const bool is_known = at_end_.contains(before);
      all_agree &= is_known && (usual == nullptr || at_end_.lookup(usual) == at_end_.lookup(before));
      if (is_known && (usual == nullptr || stretches_.frequency(*before) > stretches_.frequency(*usual)))
        usual = before;
    }
    const RunningSum sum = at_end_.lookup(usual);
    if (all_agree) return sum;
    llvm::IRBuilder<> builder(&block, block.begin());
    builder.SetCurrentDebugLocation({});
    return merged_.emplace_back(
        RunningSum{builder.CreatePHI(builder.getInt64Ty(), 0, "nexus.work"),
                   sum.variable != nullptr ? sum.constant : 0 - stretches_.of(block).front().units});
  }

  void fill(llvm::PHINode& phi, uint64_t constant) const {
    // A switch may have several edges to the block, and they must bring the same value.
    llvm::SmallDenseMap<llvm::BasicBlock*, llvm::Value*> values;
    for (llvm::BasicBlock* before : llvm::predecessors(phi.getParent())) {
      RunningSum sum = at_end_.lookup(before);
      sum.constant -= constant;
      llvm::IRBuilder<> builder(before->getTerminator());
      llvm::Value*& value = values[before];
      if (value == nullptr) value = sum.value(builder);
      phi.addIncoming(value, before);
    }
  }

  void count(const Stretch& stretch, RunningSum& sum) {
    llvm::IRBuilder<> builder(stretch.start);
    sum.constant += stretch.units;
    if (stretch.length != nullptr) {
      llvm::Value* units =
          builder.CreateLShr(builder.CreateZExt(stretch.length, builder.getInt64Ty()), kBytesPerUnitShift);
      sum.variable = sum.variable != nullptr ? builder.CreateAdd(sum.variable, units) : units;
    }
    if (!stretch.flushes || sum == RunningSum{}) return;
    const llvm::DILocation* place = places_.lookup(stretch.start->getParent());
    builder.SetCurrentDebugLocation(place);
    tests_.push_back(&counters_.subtract(builder, *std::exchange(sum, {}).value(builder), name_at(place)));
  }

  // The work of one function goes to one counter, also where it is inlined.
  [[nodiscard]] llvm::StringRef name_at(const llvm::DILocation* place) const {
    if (place == nullptr || place->getInlinedAt() == nullptr) return function_.getName();
    const llvm::DISubprogram& inlined = *place->getScope()->getSubprogram();
    return inlined.getLinkageName().empty() ? inlined.getName() : inlined.getLinkageName();
  }

  llvm::Function& function_;
  const Counters& counters_;
  Stretches stretches_;
  llvm::DenseMap<const llvm::BasicBlock*, const llvm::DILocation*> places_;
  llvm::DenseMap<const llvm::BasicBlock*, RunningSum> at_end_;
  std::vector<RunningSum> merged_;
  std::vector<llvm::Instruction*> tests_;
};

// An interrupt handler and a naked function cannot make a call.
bool is_to_count(const llvm::Function& function) {
  return !function.isDeclaration() && !is_listed_as_counted(function) && !is_nexus_function(function) &&
         !function.hasFnAttribute(llvm::Attribute::Naked) &&
         !function.hasFnAttribute(llvm::Attribute::NoProfile) &&
         !function.hasFnAttribute("no_caller_saved_registers") &&
         function.getCallingConv() != llvm::CallingConv::X86_INTR;
}

}  // namespace

bool can_count_for(const llvm::Module& module) {
  const llvm::Triple target = compat::triple_of(module);
  return (target.getArch() == llvm::Triple::x86_64 || target.getArch() == llvm::Triple::aarch64) &&
         target.isOSLinux() && module.getDataLayout().getPointerSize() == sizeof(uint64_t);
}

void count_work(llvm::Module& module) {
  llvm::SmallVector<llvm::Function*> functions;
  for (llvm::Function& function : module) {
    if (is_to_count(function)) functions.push_back(&function);
  }
  if (functions.empty()) return;
  const Counters counters(module);
  for (llvm::Function* function : functions) {
    FunctionCounter(*function, counters).run();
    list_as_counted(*function);
  }
}

}  // namespace nexus::plugin
