// What a sample measures. A sample has one value of each type, and most are 0.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace nexus::collector {

// A type is an index into Values. Profiles list their types in this order.
enum ValueType : uint8_t {
  kSampleCount,
  kTime,
  kAllocatedObjects,
  kAllocatedBytes,
  kObjectsInUse,
  kBytesInUse,
  kPeakBytes,
  kWork,
  kObservations,  // how often a running thread was interrupted for the time; no profile lists it
};

struct ValueName {
  const char* type;
  const char* unit;
};
// A profile by the wall clock says "wall" in place of "cpu".
constexpr ValueName kValueNames[] = {
    {"samples", "count"},     {"cpu", "nanoseconds"},     {"alloc_objects", "count"},
    {"alloc_space", "bytes"}, {"inuse_objects", "count"}, {"inuse_space", "bytes"},
    {"peak_space", "bytes"},  {"work", "count"},          {"observations", "count"}};

using Values = std::array<uint64_t, std::size(kValueNames)>;

constexpr Values values_of_time(uint64_t ns) { return {0, ns}; }

inline void add_values(Values& sum, const Values& more) {
  for (size_t type = 0; type < sum.size(); ++type) sum[type] += more[type];
}

}  // namespace nexus::collector
