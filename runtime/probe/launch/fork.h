// A child of fork starts afresh, inside the calls that the forking thread had open.
#pragma once

namespace nexus::probe {

// Asks libc to tell of forks, unless it has been asked. This must come before a first call can be under way, since a
// child must not find the runtime half set up.
void watch_forks();

// Starts a collector for a child that has been busy inside its parent's call, though no signal has told so.
void take_over_before_exit();

}  // namespace nexus::probe
