// Where a scope opens and closes. A scope that is added later encloses those added before.
#pragma once

#include <llvm/IR/Function.h>

#include "ir/runtime_calls.h"

namespace nexus::plugin {

// `personality` is for a function that has no exception handling yet.
void add_function_scope(llvm::Function& function, RuntimeCalls& calls, llvm::StringRef personality);

// For a coroutine that is not yet split: only its running stretches are inside the scope.
void add_coroutine_scope(llvm::Function& function, RuntimeCalls& calls);

// Where the entry block may be split. Moves the fixed stack slots before that, since they must stay in it.
llvm::Instruction& start_of_body(llvm::Function& function);

// Marks the slot in which a coroutine notes whether its scope is open.
inline constexpr llvm::StringLiteral kOpenFlagMetadata = "nexus.open";

// Whether an exception from `instruction` leaves the function without passing a landing pad.
bool unwinds_to_caller(const llvm::Instruction& instruction);
// Whether the unwinder stops at `pad` for every exception.
bool sees_every_exception(const llvm::LandingPadInst& pad);

}  // namespace nexus::plugin
