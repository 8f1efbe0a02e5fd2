// Buckets for durations: 32 to each power of two, so the middle of a bucket is within 1.6% of its members.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

namespace nexus::wire {

constexpr int kBucketBits = 5;
constexpr uint64_t kLongestDuration = (uint64_t{1} << 56) - 1;

constexpr size_t bucket_of(uint64_t duration) {
  const auto shift =
      static_cast<unsigned>(std::bit_width(duration | uint64_t{1} << kBucketBits)) - kBucketBits - 1;
  return (size_t{shift} << kBucketBits) + (duration >> shift);
}
constexpr size_t kBuckets = bucket_of(kLongestDuration) + 1;

constexpr uint64_t middle_of(size_t bucket) {
  if (bucket < size_t{2} << kBucketBits) return bucket;
  const size_t shift = (bucket >> kBucketBits) - 1;
  return ((bucket - (shift << kBucketBits)) << shift) + (uint64_t{1} << (shift - 1));
}

}  // namespace nexus::wire
