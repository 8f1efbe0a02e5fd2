#pragma once

namespace nexus::collector {

// The whole life of a collector that a probe has started. Returns its exit status.
int collect();

}  // namespace nexus::collector
