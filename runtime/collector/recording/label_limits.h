// Bounds the number of values that each label has in a recording. A server that makes a thread or a lock for each request
// would otherwise grow its profile forever.
#pragma once

#include <absl/container/flat_hash_set.h>

#include "base/labels.h"
#include "base/system.h"
#include "collector/recording/sums.h"

namespace nexus::collector {

class LabelLimits {
 public:
  // A key has this many values, and as many more that have gathered a second of samples.
  static constexpr size_t kMostValues = 1024;

  // Replaces a value beyond the limit by [other], and drops such a thread id. `ns` is the time of the sample.
  void apply(Labels& labels, uint64_t ns) {
    for (auto label = labels.begin(); label != labels.end();) {
      const bool stays = is_one_of_few(*label) || admits(*label, ns);
      if (!stays) *label = {label->key, std::string(base::kOtherValue), std::nullopt, {}};
      label = !stays && label->key == "tid" ? labels.erase(label) : std::next(label);
    }
  }

 private:
  // A program has only so many functions and global locks, and a recording forgets the calls that are not the slowest.
  static bool is_one_of_few(const profile::Label& label) {
    return label.key == "function" || label.key == "call" ||
           (label.key == "lock" && !label.text.starts_with("0x"));
  }

  bool admits(const profile::Label& label, uint64_t ns) {
    if (admitted_.contains(label)) return true;
    size_t& count = counts_[label.key];
    if (count >= kMostValues) {
      if (waiting_ns_.size() >= 8 * kMostValues) waiting_ns_.clear();
      const uint64_t gathered_ns = waiting_ns_[label] += ns;
      if (count >= 2 * kMostValues || gathered_ns < base::kSecond) return false;
    }
    ++count;
    return admitted_.insert(label).second;
  }

  absl::flat_hash_set<profile::Label> admitted_;
  absl::flat_hash_map<std::string, size_t> counts_;  // by key
  absl::flat_hash_map<profile::Label, uint64_t> waiting_ns_;
};

}  // namespace nexus::collector
