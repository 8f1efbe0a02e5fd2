// Puts the hooks between a program and its allocators, for good: those of every namespace, and those that it loads later.
#pragma once

#include "probe/heap/module_hooks.h"

namespace nexus::probe {

// Returns whether the hooks are in place. The first call takes the loader's lock and a ProcessLock, inside a SettingUp.
bool install_heap_hooks(Moment moment);
bool heap_is_hooked();
// Once.
void say_why_heap_is_unseen();

}  // namespace nexus::probe
