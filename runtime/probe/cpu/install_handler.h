#pragma once

namespace nexus::probe {

// Chooses the sampling signal and takes it, once. Call it under Process::lock, inside a SettingUp.
void install_handler();
// After that: lets the collector send this process the signal.
void take_signals();

}  // namespace nexus::probe
