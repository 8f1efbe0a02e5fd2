// A program's seccomp filter may kill it for a system call of Nexus's. So the runtime reads each filter before it is
// installed, and from then on does without the calls that it forbids.
#pragma once

#include <linux/filter.h>

namespace nexus::probe {

// `filter` is the program's argument, and may be an invalid pointer.
void obey_filter(const sock_fprog* filter);
// SECCOMP_MODE_STRICT forbids every system call of Nexus's.
void obey_strict_mode();

}  // namespace nexus::probe
