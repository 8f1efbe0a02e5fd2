#pragma once

#include <sys/types.h>

#include <optional>

namespace nexus::collector {

// The user who has the other end of a TCP connection within this machine open. Absent if nobody has.
std::optional<uid_t> user_at_other_end(int socket);

}  // namespace nexus::collector
