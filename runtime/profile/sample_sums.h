#pragma once

#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <vector>

#include "profile/profile.h"

namespace nexus::profile {

// Finds the samples of a list by their stack and labels, without a second copy of either.
class SampleIndex {
 public:
  // The list is empty, and grows only through this.
  explicit SampleIndex(std::vector<Sample>& samples) : samples_(samples) {}
  SampleIndex(const SampleIndex&) = delete;
  SampleIndex& operator=(const SampleIndex&) = delete;

  // Moves a sample that is new into the list, and leaves any other as it is.
  Sample& find_or_add(Sample& sample) {
    samples_.push_back(std::move(sample));
    const auto [entry, is_new] = index_.insert(static_cast<uint32_t>(samples_.size() - 1));
    if (is_new) return samples_.back();
    sample = std::move(samples_.back());
    samples_.pop_back();
    return samples_[*entry];
  }

 private:
  struct ByStackAndLabels {
    const std::vector<Sample>* samples;
    [[nodiscard]] auto key(uint32_t index) const {
      return std::tie((*samples)[index].locations, (*samples)[index].label_set);
    }
    size_t operator()(uint32_t index) const { return absl::Hash<decltype(key(index))>()(key(index)); }
    bool operator()(uint32_t a, uint32_t b) const { return key(a) == key(b); }
  };

  std::vector<Sample>& samples_;
  absl::flat_hash_set<uint32_t, ByStackAndLabels, ByStackAndLabels> index_{0, {&samples_}, {&samples_}};
};

// Adds up the samples that have the same stack and labels. The caller rules out overflow.
class SampleSums {
 public:
  // Whether the sample is the first of its kind.
  bool add(Sample sample) {
    const size_t count = samples_.size();
    Sample& sum = index_.find_or_add(sample);
    if (samples_.size() != count) return true;
    for (size_t type = 0; type < sample.values.size(); ++type) sum.values[type] += sample.values[type];
    if (!append_spans(sum.spans, sample.spans)) unsorted_.insert(static_cast<size_t>(&sum - samples_.data()));
    return false;
  }
  void multiply(int64_t factor) {
    for (Sample& sample : samples_) {
      for (int64_t& value : sample.values) value *= factor;
    }
  }
  // Their stacks and labels must stay as they are.
  std::vector<Sample>& samples() {
    for (const size_t index : unsorted_) sort_spans(samples_[index].spans);
    unsorted_.clear();
    return samples_;
  }
  std::vector<Sample> take() && { return std::move(samples()); }

 private:
  std::vector<Sample> samples_;
  SampleIndex index_{samples_};
  absl::flat_hash_set<size_t> unsorted_;  // the samples whose spans are out of order
};

}  // namespace nexus::profile
