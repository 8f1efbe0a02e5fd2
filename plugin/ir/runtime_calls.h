// Emits the calls of <nexus/abi.h> for one scope, each behind the one test of the site's state that enter makes.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>

#include <optional>

#include "point.h"

namespace nexus::plugin {

// Suspend is at co_yield, Await at co_await, and Defer before a coroutine's body.
enum class Event : uint8_t { Enter, Exit, Throw, Suspend, Resume, Await, Defer };

constexpr bool suspends(Event event) {
  return event == Event::Suspend || event == Event::Await || event == Event::Defer;
}

struct Report {
  Kind kind;
  Event event;
};

// What `call` reports for the site in its first argument, if it is one of these calls.
std::optional<Report> report_of(const llvm::CallBase& call);

// The attribute of the calls that are to get a fast path; see fast_path.h.
inline constexpr llvm::StringLiteral kWantsFastPath = "nexus-fast-path";
// Code that is not optimised for speed calls the runtime. So does sanitized code, since the runtime is not.
bool suits_fast_path(const llvm::Function& function);

// Marks the slot in which some functions keep whether their site was awake at enter.
inline constexpr llvm::StringLiteral kAwakeFlagMetadata = "nexus.awake";

// A function that calls `target`. It saves the general registers itself, so that a caller needs no spill or push for a
// call that it seldom makes.
llvm::Function& thunk_for(llvm::Function& target);

llvm::DebugLoc opening_location(const llvm::Function& function);

// Splits the block at `position`, and returns the end of a new block that runs only if `site` is not dormant.
llvm::Instruction& branch_if_awake(llvm::Instruction& position, llvm::GlobalVariable& site,
                                   bool expect_dormant);

class RuntimeCalls {
 public:
  // With `expect_dormant` the calls are kept out of the way, and cost a little more.
  RuntimeCalls(llvm::Function& function, const Point& point, bool expect_dormant);

  // Splits the block at `position`. Enter comes first, unless the function is a coroutine.
  // `result`, if given, is certain to be computed before the call.
  void insert_before(llvm::Instruction& position, Event event, llvm::Value* result = nullptr);

  [[nodiscard]] llvm::GlobalVariable& site() const { return site_; }

 private:
  llvm::Value* was_awake(llvm::Instruction& position, Event event);
  llvm::Function& callee_for(Event event, bool is_rare);
  void read_before_trace_enter(llvm::Instruction& position);
  void read_after_profile_enter(llvm::CallInst& enter);

  llvm::Function& function_;
  Kind kind_;
  std::vector<Reader> readers_;
  bool expect_dormant_;
  llvm::GlobalVariable& site_;
  llvm::AllocaInst* call_;
  llvm::Value* awake_ = nullptr;  // the result of enter's test, or the slot that holds it
};

}  // namespace nexus::plugin
