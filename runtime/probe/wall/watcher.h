// For clock=wall: a thread that looks at blocked threads from outside, since a signal would cut their waits short.
// It lives while a thread that has entered such a function does. With `listen` it is there from the start, and also does
// the work that requests need in the process. All of it runs inside a SettingUp.
#pragma once

#include "probe/core/thread.h"

namespace nexus::probe {

// Makes sure that the watcher runs while the thread lives. False if it must be asked again, outside a signal handler.
bool watch_thread(Thread& thread);
void unwatch_thread(Thread& thread);
// Otherwise a server with one short thread after another would start a watcher for each, too late to see much.
void keep_watcher_while_thread_lives();
// Ends the long pause that the watcher takes while sampling rests.
void wake_watcher();

}  // namespace nexus::probe
