// The collector's threads count against the limits of the program and its user.
#pragma once

#include <functional>

namespace nexus::collector {

// Whether a thread that a session can do without may be started. It could be the one that the program's fork needs.
bool are_threads_plentiful();

// Runs `start`, which makes a std::thread. False if there was no room for that.
bool try_to_start(const std::function<void()>& start);

// Starts a detached thread whose work needs little stack. False if there is no room for it.
bool start_small_thread(std::function<void()> work);

}  // namespace nexus::collector
