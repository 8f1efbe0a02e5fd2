// Spans as the numbers that a pprof file holds; pprof.proto describes them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "profile/profile.h"

namespace nexus::profile {

constexpr size_t kMostBytesOfTimes = 4'000'000;

struct SpanCoding {
  Interval covered;
  int64_t unit_ns = 0;

  // The finest coding with which the profile's times fit into kMostBytesOfTimes. There is none for a profile without
  // times, or with so many samples that even one span for each is too much.
  static std::optional<SpanCoding> choose(const Profile& profile);

  [[nodiscard]] bool is_valid() const;
  // Replaces `numbers`.
  void encode(const Spans& spans, std::vector<uint64_t>& numbers) const;
  // It gives nothing for numbers that are not spans inside `covered`.
  [[nodiscard]] std::optional<Spans> decode(std::span<const uint64_t> numbers) const;
};

}  // namespace nexus::profile
