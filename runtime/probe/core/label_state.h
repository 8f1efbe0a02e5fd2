// What the probe keeps in private memory for labels. wire/labels.h has the shared part.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

#include "base/text.h"
#include "wire/labels.h"
#include "wire/trace_event.h"

namespace nexus::probe {

// The values of one key of one function. Any thread may search it, and one that holds a ProcessLock may add to it.
struct LabelKey {
  static constexpr int kSlotBits = 12;

  std::string_view name;
  uint32_t next_id;
  std::atomic<uint32_t> counted_values;  // those that count toward the limit
  wire::LabelValue* pages[wire::kValuePages];
  std::atomic<wire::ValueId> slots[1U << kSlotBits];  // a hash table

  [[nodiscard]] const wire::LabelValue& value(wire::ValueId id) const {
    return pages[id / wire::kValuesPerPage][id % wire::kValuesPerPage];
  }
};

// The keys of one function in this process: first those of its attribute, and then those of nexus::label.
struct FunctionKeys {
  std::atomic<uint32_t> count;
  LabelKey* keys[base::kMostLabelKeys];
};

// A number or a size that a slot has met lately. All zero is none.
struct KnownNumber {
  int64_t value;
  uint32_t key_plus_one;
  wire::ValueId id;
};

// One slot's counts by value of one function.
struct LabelCounts {
  wire::Tally* tally;
  wire::LabelTally* shared;
  const FunctionKeys* function_keys;
  LabelKey* keys[base::kMostLabelKeys];  // those that the slot has used
  // The labels of a call that began on the fast path, which is the only open call of its function.
  wire::CallLabels* sole;
  wire::LabelsHandle sole_handle;
  wire::OwnValues* sole_values;  // null until it is needed

  uint32_t slot;
  uint32_t function;
  uint32_t used_keys;  // a bit for each
  int bucket_bits;
  wire::ValueBucket* buckets;  // the latest table
  size_t used_buckets;
  wire::ValueTally* pages[wire::kKeys][wire::kValuePages];
  KnownNumber known_numbers[64];  // only of a timed function

  [[nodiscard]] KnownNumber& place_for(uint32_t key, int64_t value) {
    const auto bits = static_cast<uint64_t>(value);
    return known_numbers[(bits + (bits >> 6) + (uint64_t{key} * 23)) % std::size(known_numbers)];
  }
};

// The values for a traced call that is about to begin.
struct ExpectedLabels {
  uint64_t frame;  // at which the runtime was told of them
  uint32_t given;  // a bit for each key
  wire::LabelValue values[wire::kKeys];
  // They are sent in one of these two forms.
  uint64_t notes[wire::kMostLabelNotes];
  base::Text<wire::kKeys * ((5 * base::kLongestLabel) + 4)> text;
};

}  // namespace nexus::probe
