// Counts calls by the values of their labels. Everything here is safe in signal handlers, and only the slot's thread calls it.
#pragma once

#include "probe/core/label_state.h"

namespace nexus::probe {

wire::ValueTally* add_tally_page(LabelCounts& counts, uint32_t key, wire::ValueId id);

// Null if there is no memory.
inline wire::ValueTally* tally_of_value(LabelCounts& counts, uint32_t key, wire::ValueId id) {
  id %= wire::kValueIds;
  wire::ValueTally* page = counts.pages[key][id / wire::kValuesPerPage];
  if (page == nullptr) [[unlikely]]
    page = add_tally_page(counts, key, id);
  return page != nullptr ? page + (id % wire::kValuesPerPage) : nullptr;
}

// Adds a call that has ended on the slow path.
void add_labelled_call(LabelCounts& counts, const wire::CallLabels& labels, uint64_t duration, bool is_kept);

// Adds the calls of a full Tally::recent, whose durations are in these buckets. The open call's values become the first.
void add_recent_labelled_calls(LabelCounts& counts, const uint32_t (&buckets)[wire::kRecentCalls]);

}  // namespace nexus::probe
