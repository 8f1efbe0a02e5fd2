#pragma once

namespace nexus::probe {

// Asks libc to tell of forks and of threads that end. Once per program.
void watch_lifecycle();

}  // namespace nexus::probe
