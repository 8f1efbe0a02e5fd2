#include "count/count.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

#include <map>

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

struct Flush {
  llvm::Instruction* has_run_out;
  llvm::Value* units;
  Places places;
  llvm::Value* before_loop = nullptr;  // the units that the sum had as it entered the loop of `places`
  uint64_t after_loop = 0;
};

class FunctionCounter {
 public:
  FunctionCounter(llvm::Function& function, const Counters& counters)
      : function_(function), counters_(counters), stretches_(function) {}

  void run() {
    for (const llvm::BasicBlock& block : function_) {
      if (stretches_.ends_flushed(block)) at_end_[&block] = {};
      if (llvm::any_of(stretches_.of(block), [](const Stretch& each) { return each.flushes; }))
        places_[&block] = places_of_sum(block, stretches_);
    }
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function_)) {
      RunningSum sum = sum_at_start(*block);
      for (const Stretch& stretch : stretches_.of(*block)) count(stretch, sum);
      at_end_[block] = sum;
    }
    for (const RunningSum& merged : merged_)
      fill(*llvm::cast<llvm::PHINode>(merged.variable), merged.constant);
    for (Flush& flush : flushes_) {
      if (flush.places.loop != nullptr)
        flush.before_loop = sum_before(*flush.places.loop, *flush.has_run_out->getParent());
    }
    for (const Flush& flush : llvm::reverse(flushes_)) sample(flush);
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
    if (!stretch.flushes) return;
    // Only a block's first flush has work of earlier blocks.
    Places& of_block = places_[stretch.start->getParent()];
    const Places places = std::exchange(of_block, {.rest = of_block.rest});
    if (sum == RunningSum{}) return;
    builder.SetCurrentDebugLocation(places.rest);
    llvm::Value* units = std::exchange(sum, {}).value(builder);
    const bool follows_loop = places.loop != nullptr && !places.loop->contains(stretch.start);
    flushes_.push_back({.has_run_out = &counters_.subtract(builder, *units, name_of(places)),
                        .units = units,
                        .places = places,
                        .after_loop = follows_loop ? stretch.units : 0});
  }

  // The part of the sum at the start of `block` that does not come from the loop. The block is in the loop or follows it.
  llvm::Value* sum_before(const llvm::Loop& loop, llvm::BasicBlock& block) {
    const auto [entry, is_new] = sums_before_.try_emplace(&loop);
    llvm::SSAUpdater& sums = entry->second;
    const auto add_entries = [&](llvm::BasicBlock& entered) {
      for (llvm::BasicBlock* before : llvm::predecessors(&entered)) {
        if (loop.contains(before)) continue;
        llvm::IRBuilder<> builder(before->getTerminator());
        sums.AddAvailableValue(before, at_end_.lookup(before).value(builder));
      }
    };
    if (is_new) {
      llvm::Type* word = llvm::Type::getInt64Ty(function_.getContext());
      sums.Initialize(word, "nexus.work.before");
      for (llvm::BasicBlock* inside : loop.blocks()) {
        if (places_.contains(inside)) sums.AddAvailableValue(inside, llvm::ConstantInt::get(word, 0));
      }
      add_entries(*loop.getHeader());
    }
    if (!loop.contains(&block)) add_entries(block);
    return sums.GetValueInMiddleOfBlock(&block);
  }

  // A sum with two places is flushed again in two parts, once the counter has run out. Each part gets the stacks that
  // fall within it.
  void sample(const Flush& flush) const {
    if (flush.places.loop == nullptr) return counters_.sample_if(*flush.has_run_out);
    llvm::IRBuilder<> builder(&Counters::branch_on(*flush.has_run_out));
    builder.SetCurrentDebugLocation(flush.places.rest);
    llvm::Value* rest = builder.CreateAdd(flush.before_loop, builder.getInt64(flush.after_loop));
    llvm::Value* in_loop = builder.CreateSub(flush.units, rest);
    const llvm::StringRef name = name_of(flush.places);
    llvm::Instruction& in_rest = counters_.subtract(builder, *builder.CreateNeg(in_loop), name);
    builder.SetCurrentDebugLocation(flush.places.in_loop);
    counters_.sample_if(counters_.subtract(builder, *in_loop, name));
    counters_.sample_if(in_rest);
  }

  // The work of one function goes to one counter, also where it is inlined.
  [[nodiscard]] llvm::StringRef name_of(const Places& places) const {
    const llvm::DILocation* place = places.loop != nullptr ? places.in_loop : places.rest;
    if (place == nullptr || place->getInlinedAt() == nullptr) return function_.getName();
    const llvm::DISubprogram& inlined = *place->getScope()->getSubprogram();
    return inlined.getLinkageName().empty() ? inlined.getName() : inlined.getLinkageName();
  }

  llvm::Function& function_;
  const Counters& counters_;
  Stretches stretches_;
  llvm::DenseMap<const llvm::BasicBlock*, Places> places_;  // of the blocks that flush
  llvm::DenseMap<const llvm::BasicBlock*, RunningSum> at_end_;
  std::vector<RunningSum> merged_;
  std::vector<Flush> flushes_;
  std::map<const llvm::Loop*, llvm::SSAUpdater> sums_before_;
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
