// The records that hold the labels of calls. Everything here is safe in signal handlers.
//
// A call that began on the fast path uses the one record of its LabelCounts, since inline code would neither take nor free
// another. Any other call owns a record, whose handle is in its scope.
#pragma once

#include "probe/core/label_state.h"
#include "probe/core/thread.h"

namespace nexus::probe {

// A record without labels, or 0 if there is no memory.
wire::LabelsHandle take_labels();
void release_labels(wire::LabelsHandle handle);
// Null for 0, and for a handle that the program has overwritten.
wire::CallLabels* labels_at(wire::LabelsHandle handle);
const wire::LabelIds* ids_of(wire::LabelSetId set);
// Makes them if the record has none yet. Null if there is no memory.
wire::OwnValues* own_values_of(wire::CallLabels& labels);
void copy_value(const wire::LabelValue& from, wire::LabelValue& to);

// The labels of one of the thread's open calls, or 0.
wire::LabelsHandle labels_of(const Thread& thread, const Scope& scope);
// Gives a record to a call whose scope has, or is about to get, kSlowExit and its id.
void attach_labels(Thread& thread, Scope& scope, wire::LabelsHandle handle);
// Takes the labels from a call that leaves its scope or the fast path. The caller owns the handle, which may be 0.
wire::LabelsHandle detach_labels(Thread& thread, Scope& scope);

// The offset of the process's wire::LabelSets in the shared memory, or 0 until they are needed.
extern constinit PerProcess<std::atomic<uint64_t>> label_sets_offset;

}  // namespace nexus::probe
