#pragma once

#include <string>

#include "collector/process/host.h"

namespace nexus::collector {

// What a collector would inherit from the process, as far as it decides where and how files are written and who can end
// the collector: user, groups, capabilities, filters, umask, namespaces, root and cgroup. It is only good for comparing.
// Empty if the process is gone, or is not the one that its setup names.
std::string process_context_of(const Host& host);

}  // namespace nexus::collector
