// Puts the hooks between a running program and its allocator, for good.
//
// The words through which loaded modules reach the allocator are replaced. So are the values of the allocator's own
// dynamic symbols, and therefore the loader itself binds all that comes later to the hooks: lazy calls, dlsym, and
// libraries from before their constructors run. dlopen needs no wrapper, which would change its search path.
#pragma once

namespace nexus::probe {

// Returns whether the hooks are in place. If they cannot be, the first call says why. It takes the loader's lock and
// Process::lock, inside a SettingUp.
bool install_heap_hooks();

}  // namespace nexus::probe
