// mlockall counts all of a process's address space against the limit on locked memory, so Nexus's could make it fail.
#pragma once

namespace nexus::probe {

// Does what mlockall does, for every mapping but Nexus's. Returns 0 or a negative errno.
long lock_programs_memory(int flags);

}  // namespace nexus::probe
