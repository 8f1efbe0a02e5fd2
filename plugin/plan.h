// Joins the functions of a module to their declarations, and decides which of them get scopes.
#pragma once

#include <llvm/IR/Module.h>

#include <vector>

#include "arguments.h"
#include "ir/instrument.h"
#include "label_readers.h"

namespace nexus::plugin {

// Needs the AST, and the metadata of CodeGenOptions::EmitDeclMetadata, which it removes. Adds the globs' notes.
std::vector<Target> plan(llvm::Module& module, const Arguments& arguments, const LabelReaders& readers);

}  // namespace nexus::plugin
