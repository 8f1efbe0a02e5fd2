// Makes a function's own code jump elsewhere. Its address stays what it was, and every caller is led aside, also one that
// holds an old pointer. It needs the right to write code, which systemd's MemoryDenyWriteExecute and SELinux can refuse.
#pragma once

#include <cstddef>
#include <cstdint>

namespace nexus::probe {

// Other threads may be running the function. `original` is set first, to code that does what the function did. Returns 0 or
// an errno, which is ENOEXEC if no jump fits. One thread at a time.
int detour(uint64_t function, size_t size, const void* hook, void*& original);

// For a function that nothing runs yet, and whose first 16 bytes are its own. Returns 0 or an errno.
int replace_function(uint64_t function, const void* replacement);

}  // namespace nexus::probe
