// Puts the hooks between a running program and its allocator, for good.
//
// The words through which loaded modules reach the allocator are replaced. So are the values of the allocator's own
// dynamic symbols, and therefore the loader itself binds all that comes later to the hooks: lazy calls, dlsym, and
// libraries from before their constructors run. dlopen needs no wrapper, which would change its search path.
#pragma once

namespace nexus::probe {

// Returns whether the hooks are in place. It takes the loader's lock and
// Process::lock, inside a SettingUp.
bool install_heap_hooks();
bool heap_is_hooked();
// Once.
void say_why_heap_is_unseen();

}  // namespace nexus::probe
