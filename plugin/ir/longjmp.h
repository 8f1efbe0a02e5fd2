#pragma once

#include <llvm/IR/Module.h>

namespace nexus::plugin {

// Makes every setjmp of the module tell the runtime when it returns for the second time, so that the profiled calls
// which longjmp has left end at that moment.
void report_longjmps(llvm::Module& module);

}  // namespace nexus::plugin
