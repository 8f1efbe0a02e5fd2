#pragma once

#include <llvm/Support/Error.h>

#include <string>
#include <vector>

#include "source/selection.h"

namespace nexus::rewrite {

// Runs the compiler's `command` on rewritten copies of its sources, which are removed afterwards. Its outputs name
// the originals. A source that selects nothing is compiled as it is. Returns the exit status.
llvm::Expected<int> compile_copies(std::vector<std::string> command, const plugin::Globs& globs);

}  // namespace nexus::rewrite
