// The labels and sizes of profiled calls.
//
// The probe numbers the values of each key of each function, so a call's labels are one small number for each key. Each
// thread counts its calls by those numbers.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "base/labels.h"
#include "wire/blocks.h"

namespace nexus::wire {

// The size is one more key, whose values are the classes of base::size_class, counted from 1.
constexpr uint32_t kSizeKey = base::kMostLabelKeys;
constexpr uint32_t kKeys = kSizeKey + 1;

using ValueId = uint16_t;
constexpr ValueId kNoValue = 0;
constexpr ValueId kOtherValue = 1;  // the key had no room for the value
constexpr ValueId kFirstValue = 2;
constexpr size_t kValueIds = 1024;
static_assert(kFirstValue + base::kMostLabelValues + 2 <= kValueIds &&
              base::size_class(INT64_MAX) + 1 < kValueIds);

struct alignas(8) LabelIds {
  ValueId of[kKeys];
  bool operator==(const LabelIds&) const = default;
};

struct LabelValue {
  static constexpr uint64_t kIsNumber = UINT64_MAX;
  uint64_t size;  // of the text, or kIsNumber
  union {
    int64_t number;
    char text[base::kLongestLabel];
  };
};

// What is kept for each value of a key comes in pages, so that a key with few values takes little memory.
constexpr size_t kValuesPerPage = 64;
constexpr size_t kValuePages = kValueIds / kValuesPerPage;
template <class Item>
struct ValuePage {
  uint32_t key;
  uint32_t number;  // its first item has the id number * kValuesPerPage
  Item items[kValuesPerPage];
};

// A function's values. An item is written before any call has its id. That of kNoValue is the key's name.
using ValueNames = ValuePage<LabelValue>;

// The calls with one value that have ended in one slot. Times are counts. A function that is not timed counts a call as
// it gets the value, and takes that back if it gets another, perhaps in another slot.
struct ValueTally {
  uint64_t calls;
  uint64_t total;
  uint64_t inverted_min;  // so that all zero is a tally without calls
  uint64_t max;
  uint64_t kept;
  uint64_t size;  // for kSizeKey: one of the sizes of that class, or 0
  uint64_t work;  // also of open calls, which take theirs back if they get another value
};
using ValueTallies = ValuePage<ValueTally>;

// The durations by value of one function in one slot are a hash table of these words, or several: when one is half full,
// a larger one takes over. All zero is unused.
struct ValueBucket {
  static constexpr uint64_t kOne = uint64_t{1} << 25;
  static constexpr uint64_t kFull = uint64_t{1} << 63;  // the count goes on in another word
  static_assert(kKeys * kValueIds * 2048 == kOne && kBuckets <= 2048);

  static constexpr uint64_t tag_of(uint32_t key, ValueId id, size_t bucket) {
    return (((key * kValueIds) + id) * 2048) + bucket;
  }
  [[nodiscard]] uint32_t key() const { return word % kOne / 2048 / kValueIds; }
  [[nodiscard]] ValueId id() const { return word / 2048 % kValueIds; }
  [[nodiscard]] size_t bucket() const { return word % 2048; }
  [[nodiscard]] uint64_t count() const { return word / kOne; }

  uint64_t word;
};

// A record in the shared memory is known by its offset, in this unit. 0 is none.
using LabelsHandle = uint32_t;
constexpr size_t kHandleUnit = alignof(Block);

// The labels of one call. In a program that counts its work, every call has such a record.
struct CallLabels {
  LabelIds ids;      // these come first, so the record's offset is theirs
  uint64_t start;    // the count at the call's first start; 0 in a record that is free
  uint64_t ordinal;  // Tally::calls as the call began
  uint64_t size;     // if it has one
  LabelsHandle own_values;
  LabelsHandle next_free;
  uint64_t work;
  uint64_t carried_work;  // other threads add to it
};
// The values of a call that are kOtherValue among its ids, in case it is one of the slowest.
struct OwnValues {
  LabelValue of[base::kMostLabelKeys];
};

// Beside a Tally, once the function has had labels in that slot.
struct alignas(8) LabelTally {
  std::atomic<LabelsHandle> latest;  // the labels of the call that was last given any
  // The values of the calls in Tally::recent, and then those of the open call if it will go there.
  ValueId recent[kKeys][64];
};
static_assert(kRecentCalls < 64);

// Carried work and suspended calls outlive their CallLabels, so they refer to a table of the distinct sets of a process.
using LabelSetId = uint16_t;  // 0 is none
struct LabelSets {
  LabelIds sets[size_t{UINT16_MAX} + 1];
};

}  // namespace nexus::wire
