// Hooks the allocator's functions that one module defines. All of it runs under the loader's lock.
//
// A function's address must never change under running code, so there are two ways. Before the program or the module runs, the hooks are
// bound: they replace the values of the module's dynamic symbols, and the words that already hold the functions' addresses. The
// loader itself then binds all that comes later to the hooks: lazy calls, dlsym, and libraries from before their
// constructors run. Once code has run, each function gets a detour instead.
#pragma once

#include "probe/modules/namespaces.h"

namespace nexus::probe {

enum class Moment : uint8_t {
  ProgramStarts,
  ModuleLoads,  // it is mapped, and not yet relocated
  CodeRuns,
};

// The first function that could not be hooked.
struct HookFailure {
  int error = 0;
  const char* function = "";
};

HookFailure hook_module(const Namespace& space, const Module& module, Moment moment);

// After all modules of the program's namespace. In others, the operators are seen as they call malloc and free.
HookFailure hook_cxx_library(const Namespace& space, Moment moment);

}  // namespace nexus::probe
