// Sets up what labels need: a function's keys, the numbers of their values, and each slot's counts.
// These take a ProcessLock the first time. The two `find_or_add` functions must not be called under one.
#pragma once

#include "probe/calls/label_values.h"
#include "probe/core/thread.h"

namespace nexus::probe {

// The thread has a tally for the function. Null if there is no memory, or if the thread is setting anything else up.
LabelCounts* prepare_counts(Thread& thread, const Function& function);
// The same, for a caller that is under SettingUp.
LabelCounts* set_up_counts(Thread& thread, const Function& function);
// For a call that may have got its labels on another thread.
void prepare_counts_if_labelled(Thread& thread, const Function& function);

// Returns kSizeKey if the function has no room for another key.
uint32_t find_or_add_key(const Function& function, const Text& name);

// Returns kOtherValue if the key has no room for another value.
wire::ValueId find_or_add_value(const Function& function, uint32_t key, const Number& value);
wire::ValueId find_or_add_value(const Function& function, uint32_t key, const Text& value);

// The number of a set of labels in this process, for work that may outlive the call. 0 for null.
wire::LabelSetId label_set_of(const wire::CallLabels* labels);

}  // namespace nexus::probe
