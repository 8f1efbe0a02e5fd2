// How a child of fork joins its parent's collector; wire/family.h has the exchange. Under a ProcessLock, with all signals blocked.
#pragma once

#include "wire/header.h"

namespace nexus::probe {

// Hands the shared memory to the family's collector. False if there is none, or if it will not serve this process.
bool join_family(wire::Header& header, int memory, int trace);

}  // namespace nexus::probe
