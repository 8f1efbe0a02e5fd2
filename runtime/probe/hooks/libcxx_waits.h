// libc++ makes one wait out of many sleeps in two places. Its atomic waits time out every two seconds and go on, and its
// barrier polls. All sleeps of such a wait get the same mark.
#pragma once

#include <cstdint>
#include <ctime>

#include "probe/hooks/redirect.h"

namespace nexus::probe {

// It does nothing unless libc++ is loaded as a shared library.
void hook_libcxx(Loader loader);
bool is_in_libcxx(const void* code);

// The start for the mark of a wait on a futex that libc++ begins or resumes now.
uint64_t start_of_libcxx_wait(uint64_t address);
// Call it when that wait has timed out. Returns whether libc++ will resume it.
bool pause_libcxx_wait(uint64_t address, uint64_t start, const timespec& timeout);

}  // namespace nexus::probe
