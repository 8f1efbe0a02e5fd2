// With `listen`, a process has its collector and its watcher from the start, so that a request finds them.
#pragma once

namespace nexus::probe {

// As the runtime is loaded.
void listen_if_asked();
// In a child of fork, inside a SettingUp.
void listen_in_child();

// The watcher calls this when the collector's ticket has changed. It takes the sampling signal, and
// wakes trace points or puts them to sleep, as the demand says.
void meet_demand();
// The watcher calls this as it ends. From then on, only what needs no watcher is served.
void drop_demand();

}  // namespace nexus::probe
