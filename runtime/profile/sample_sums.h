#pragma once

#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <vector>

#include "profile/profile.h"

namespace nexus::profile {

// Adds up the samples that have the same stack and labels. The caller rules out overflow.
class SampleSums {
 public:
  SampleSums() = default;
  // The index points to the samples.
  SampleSums(const SampleSums&) = delete;
  SampleSums& operator=(const SampleSums&) = delete;

  // Whether the sample is the first of its kind.
  bool add(const Sample& sample) {
    samples_.push_back(sample);
    const auto [entry, is_new] = index_.insert(static_cast<uint32_t>(samples_.size() - 1));
    if (is_new) return true;
    samples_.pop_back();
    for (size_t type = 0; type < sample.values.size(); ++type)
      samples_[*entry].values[type] += sample.values[type];
    return false;
  }
  std::vector<Sample> take() && { return std::move(samples_); }

 private:
  struct ByStackAndLabels {
    const std::vector<Sample>* samples;
    [[nodiscard]] auto key(uint32_t index) const {
      return std::tie((*samples)[index].locations, (*samples)[index].label_set);
    }
    size_t operator()(uint32_t index) const { return absl::Hash<decltype(key(index))>()(key(index)); }
    bool operator()(uint32_t a, uint32_t b) const { return key(a) == key(b); }
  };

  std::vector<Sample> samples_;
  absl::flat_hash_set<uint32_t, ByStackAndLabels, ByStackAndLabels> index_{0, {&samples_}, {&samples_}};
};

}  // namespace nexus::profile
