// Buckets for durations: 32 to each power of two, so the middle of a bucket is within 1.6% of its members.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

namespace nexus::wire {

constexpr uint64_t kLongestDuration = (uint64_t{1} << 53) - 1;

// A bucket is the exponent and the first five bits of the duration as a double. The conversion is exact, and
// cheaper than counting leading zeros on some CPUs. 0 shares the bucket of 1.
constexpr int kDroppedBits = 52 - 5;
constexpr uint64_t kFirstBucket = std::bit_cast<uint64_t>(1.0) >> kDroppedBits;

constexpr size_t bucket_of(uint64_t duration) {
  const auto exact = static_cast<double>(static_cast<int64_t>(duration + (duration == 0 ? 1 : 0)));
  return (std::bit_cast<uint64_t>(exact) >> kDroppedBits) - kFirstBucket;
}
// The same for a duration that a float holds exactly, in a form that CPUs compute four at a time.
constexpr uint32_t kShortDurations = uint32_t{1} << 24;
constexpr uint32_t bucket_of_short(uint32_t duration) {
  constexpr int kDropped = 23 - 5;
  const auto exact = static_cast<float>(static_cast<int32_t>(duration + (duration == 0 ? 1 : 0)));
  return (std::bit_cast<uint32_t>(exact) >> kDropped) - (std::bit_cast<uint32_t>(1.0F) >> kDropped);
}
constexpr size_t kBuckets = bucket_of(kLongestDuration) + 1;

constexpr uint64_t middle_of(size_t bucket) {
  return static_cast<uint64_t>(
      std::bit_cast<double>((((bucket + kFirstBucket) * 2) + 1) << (kDroppedBits - 1)));
}

}  // namespace nexus::wire
