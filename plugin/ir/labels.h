// The pass's half of label= and size=. The code generator has compiled a reader for each, and has marked the parameters.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "point.h"

namespace nexus::plugin {

// A parameter's annotation is this and its index.
inline constexpr llvm::StringLiteral kParameterMark = "nexus.parameter.";
inline constexpr llvm::StringLiteral kReaderPrefix = "nexus.read.";

// The last of the function's marks, after which every parameter has its value. Null if it has none.
llvm::Instruction* last_parameter_mark(llvm::Function& function);

// Whether the function has the marks that its readers need.
bool can_call_readers(llvm::Function& function, const std::vector<Reader>& readers);
// `call` is the nexus_call that gets the values.
void call_readers(llvm::IRBuilder<>& builder, const std::vector<Reader>& readers, llvm::Value& call);

// Once all scopes are in place: removes the marks and the unused readers, and makes the other readers private.
// Returns whether there were any readers.
bool remove_label_scaffolding(llvm::Module& module);

}  // namespace nexus::plugin
