#pragma once

#include <string>

#include "collector/process/host.h"

namespace nexus::collector {

// Describes what a collector would inherit from the process: user, groups, capabilities, filters, umask, namespaces, root
// and cgroup. Two processes with the same text may share a collector.
// It is empty if the process is gone, or is not the one that its setup names.
std::string process_context_of(const Host& host);

}  // namespace nexus::collector
