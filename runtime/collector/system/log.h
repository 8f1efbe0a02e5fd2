// The collector's messages to the user.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace nexus::collector {

// One line on the program's stderr, starting with "nexus: ". Any thread may call these.
void say(std::string_view text);
// The same, only with debug=log.
void log(std::string_view text);
void enable_log();
// A line for a stderr that is full is left to a thread. This waits until all such lines are written.
void await_late_lines();

// Each process has a stderr of its own. This is the descriptor for the one that the calling thread works for.
int programs_stderr();
void speak_to(int descriptor);

// "1 call", "2 calls"
std::string counted(uint64_t count, const std::string& noun);

}  // namespace nexus::collector
