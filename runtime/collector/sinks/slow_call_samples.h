// Remembers which part of a profile's samples each slow call has, so that the ten slowest can be labelled. Their
// ranks change as the program runs, so the profile itself stays without labels and each write gets a copy.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "collector/aggregate/measure.h"
#include "profile/profile.h"

namespace nexus::collector {

class SlowCallSamples {
 public:
  // `sample` is the index in Profile::samples to which `values` have been added.
  void add(uint64_t call, size_t sample, const Values& values);
  void withdraw(uint64_t call, size_t sample, const Values& values);
  void drop_types_from(size_t type);
  // Drops the calls that have ended and are not among the slowest, which keeps the memory bounded.
  void forget_others(const std::vector<profile::CallStats>& calls, std::span<const uint64_t> open_calls);
  // The result has no empty samples. It is absent if it would be the same.
  [[nodiscard]] std::optional<profile::Profile> label(const profile::Profile& profile) const;

 private:
  struct Call {
    std::map<size_t, Values> parts;  // by sample
    bool was_missing = false;
  };
  std::map<uint64_t, Call> calls_;
  bool has_withdrawn_ = false;
};

}  // namespace nexus::collector
