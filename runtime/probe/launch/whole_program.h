// The one profiled call that `nexus run` puts around a program. It is open from the runtime's loading to the exit.
#pragma once

#include "probe/core/thread.h"

namespace nexus::probe {

// Opens the call on the calling thread, if `nexus run` has asked for it.
void enter_whole_program();
bool is_whole_program(const Scope& scope);

// The call's scope on whichever thread has it, or null. It survives fork.
const Scope* whole_program_scope();

}  // namespace nexus::probe
