// With `listen`, a process has its collector and takes the sampling signal from the start, so that a request finds both.
#pragma once

namespace nexus::probe {

// As the runtime is loaded.
void listen_if_asked();
// In a child of fork, inside a SettingUp.
void listen_in_child();

}  // namespace nexus::probe
