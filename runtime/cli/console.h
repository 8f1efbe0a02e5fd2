// What the commands say. Results go to stdout; everything else goes to stderr.
#pragma once

#include <absl/status/status.h>

#include <string_view>

namespace nexus::cli {

// Whether `descriptor` is a terminal whose user has not turned colour off.
bool use_colour(int descriptor);

// Returns the exit status: 0, unless stdout cannot be written.
int print(std::string_view text);

// Writes text to stderr as it is.
void print_aside(std::string_view text);

// Writes "nexus: MESSAGE" to stderr, as one printable line.
void note(std::string_view message);
// These write an error in the same form, and return kExitBadInput.
int fail(std::string_view message);
int fail_with(const absl::Status& status);

// Shows a line that the next output replaces, if stderr is a terminal. An empty message clears it.
void show_progress(std::string_view message);

}  // namespace nexus::cli
