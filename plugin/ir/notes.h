// The ELF notes through which the runtime learns of sites and globs that it has not met; see <nexus/abi.h>.
#pragma once

#include <llvm/IR/Module.h>

namespace nexus::plugin {

// Does nothing if the module has the note already.
void add_sites_note(llvm::Module& module);

void add_glob_note(llvm::Module& module, llvm::StringRef option, llvm::StringRef glob,
                   llvm::StringRef function);

}  // namespace nexus::plugin
