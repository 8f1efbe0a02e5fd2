#pragma once

namespace nexus::probe {

// Chooses the sampling signal and takes it, once. Call it under Process::lock, inside a SettingUp.
void install_handler();

}  // namespace nexus::probe
