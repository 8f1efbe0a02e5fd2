// The steps that the probe takes as it is loaded, as the program forks, and as it exits. lifecycle.cpp puts them in order.
#pragma once

#include "probe/core/thread.h"

namespace nexus::probe {

// Returns false if this copy is to be the process's runtime. It comes before anything else.
bool hand_over_to_first_copy();

// Asks libc to tell of forks. This must come before a first call can be under way, since a child must not find the
// runtime half set up.
void watch_forks();
// Starts a collector for a child that has been busy inside its parent's call, though no signal has told so.
void take_over_before_exit();

// Opens the call around the whole program on the calling thread, if `nexus run` has asked for it.
void enter_whole_program();
bool is_whole_program(const Scope& scope);
// That call's scope on whichever thread has it, or null. It survives fork.
const Scope* whole_program_scope();

void listen_if_asked();
// In a child of fork, inside a SettingUp.
void listen_in_child();

void report_unmatched_globs();

}  // namespace nexus::probe
