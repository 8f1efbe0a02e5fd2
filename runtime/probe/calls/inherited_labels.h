// Gives a child of fork the labels of the calls that it inherits. Those are in the parent's shared memory, which the child
// does not have, so the parent first copies them to private memory.
#pragma once

#include "probe/core/thread.h"

namespace nexus::probe {

// The forking thread calls these before the fork, and after it in the parent.
void save_labels_for_child();
void drop_labels_for_child();

// In the child, under SettingUp, once the inherited calls have been counted.
void restore_inherited_labels(Thread& thread);

}  // namespace nexus::probe
