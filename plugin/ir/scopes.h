// Where a scope opens and closes. A scope that is added later encloses those added before.
#pragma once

#include <llvm/IR/Function.h>

#include <vector>

#include "ir/runtime_calls.h"
#include "ir/suspensions.h"

namespace nexus::plugin {

// `personality` is for a function that has no exception handling yet.
void add_function_scope(llvm::Function& function, RuntimeCalls& calls, llvm::StringRef personality);

struct CoroutineEvent {
  Event event;
  const Suspension* suspension = nullptr;  // at which it suspends or resumes
  bool is_destroyed = false;               // it resumes only for that
};
// Inserts the code for an event before an instruction.
using ReportEvent = llvm::function_ref<void(llvm::Instruction&, const CoroutineEvent&)>;

// For a coroutine that is not yet split: only its running stretches are inside the scope. Unless it `needs_flag`, a
// coroutine that has ended may resume and exit once more, as it is destroyed.
void add_coroutine_scope(llvm::Function& function, const std::vector<Suspension>& suspensions,
                         ReportEvent report, bool needs_flag);

// Where the entry block may be split. Moves the fixed stack slots before that, since they must stay in it.
llvm::Instruction& start_of_body(llvm::Function& function);

// Marks the slot in which a coroutine notes whether its scope is open.
inline constexpr llvm::StringLiteral kOpenFlagMetadata = "nexus.open";

// Whether an exception from `instruction` leaves the function without passing a landing pad.
bool unwinds_to_caller(const llvm::Instruction& instruction);
// Whether the unwinder stops at `pad` for every exception.
bool sees_every_exception(const llvm::LandingPadInst& pad);

}  // namespace nexus::plugin
