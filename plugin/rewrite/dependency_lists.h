// The lists of included files that a compiler writes for make.
#pragma once

#include <llvm/Support/Error.h>

#include "rewrite/copies.h"

namespace nexus::rewrite {

// Gives each copy in the list at `path` the name of its original. `copies` mirrors the whole file system in `folder`.
llvm::Error name_originals_in(const fs::path& path, const Copies& copies, const fs::path& folder);

}  // namespace nexus::rewrite
