// Gives a label or a size to a call that need not be the thread's innermost.
#pragma once

#include "probe/core/thread.h"

namespace nexus::probe {

// `key` is kSizeKey, or one that the scope's function has.
void put_value(Thread& thread, Scope& scope, LabelCounts& counts, uint32_t key,
               const wire::LabelValue& value);

}  // namespace nexus::probe
