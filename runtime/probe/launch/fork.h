// A child of fork starts afresh, inside the calls that the forking thread had open.
#pragma once

namespace nexus::probe {

// Asks libc to tell of forks, unless it has been asked. This must come before a first call can be under way, since a
// child must not find the runtime half set up.
void watch_forks();

}  // namespace nexus::probe
