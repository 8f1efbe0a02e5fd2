// Under `nexus run`, probes and collectors leave the program's stderr alone. Their lines go into a FIFO in the run's folder.
#pragma once

#include <string_view>

namespace nexus::wire {

constexpr const char* kMessagesFile = "messages";

// After "nexus: ", this starts a note on one process's part of the run's profile. The part's total and the note follow.
constexpr std::string_view kNoteOnPart = "of a part of ";

}  // namespace nexus::wire
