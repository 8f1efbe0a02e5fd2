// The one profiled call that `nexus run` puts around a program. It is open from the runtime's loading to the exit.
#pragma once

#include "probe/core/thread.h"

namespace nexus::probe {

// Opens the call on the calling thread, if `nexus run` has asked for it.
void enter_whole_program();
bool is_whole_program(const Scope& scope);

// The call's scope on whichever thread has it, or null. It survives fork.
const Scope* whole_program_scope();

// Only libc's allocator is sure to work in a child before the program's own fork handlers have run.
// The first of these finds that out, as the runtime is loaded.
void note_allocator();
bool uses_libc_malloc();

}  // namespace nexus::probe
