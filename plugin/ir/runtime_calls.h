// Emits the calls of <nexus/abi.h> for one scope, each behind a test of the site's state.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>

#include <optional>

#include "point.h"

namespace nexus::plugin {

enum class Event : uint8_t { Enter, Exit, Throw, Suspend, Resume };

// The event that `call` reports for the site in its first argument, if it is one of these calls.
std::optional<Event> event_of(const llvm::CallBase& call);

llvm::DebugLoc opening_location(const llvm::Function& function);

// Splits the block at `position`, and returns the end of a new block that runs only if `site` is not dormant.
llvm::Instruction& branch_if_awake(llvm::Instruction& position, llvm::GlobalVariable& site,
                                   bool expect_dormant);

class RuntimeCalls {
 public:
  // With `expect_dormant` the calls are kept out of the way, and cost a little more.
  RuntimeCalls(llvm::Function& function, const Point& point, bool expect_dormant);

  // Splits the block at `position`. `result`, if given, is certain to be computed before the call.
  void insert_before(llvm::Instruction& position, Event event, llvm::Value* result = nullptr);

  [[nodiscard]] llvm::GlobalVariable& site() const { return site_; }

 private:
  llvm::Function& callee_for(Event event);

  llvm::Function& function_;
  Kind kind_;
  bool expect_dormant_;
  llvm::GlobalVariable& site_;
  llvm::AllocaInst* call_;
};

}  // namespace nexus::plugin
