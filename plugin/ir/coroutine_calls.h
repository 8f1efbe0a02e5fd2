// Any coroutine may be awaited by a profiled one, so each tells the runtime of its events; see nexus_coroutine in <nexus/abi.h>.
#pragma once

#include <llvm/IR/Function.h>

#include "point.h"

namespace nexus::plugin {

// `profile` is the coroutine's own profile point, if it has one. Returns whether it has changed anything, which it does only once.
bool add_coroutine_calls(llvm::Function& coroutine, const Point* profile = nullptr);

}  // namespace nexus::plugin
