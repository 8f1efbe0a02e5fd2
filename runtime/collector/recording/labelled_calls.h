// With slower_than, a row has its call's id as a label, since the call may turn out to be one of the ten slowest. This
// finds the calls that cannot, so that their rows are added up and the sums do not grow with every slow call.
#pragma once

#include <absl/container/flat_hash_set.h>

#include <queue>

#include "collector/recording/sums.h"
#include "profile/label_names.h"
#include "profile/slow_calls.h"

namespace nexus::collector {

class LabelledCalls {
 public:
  void note_end(const Call& call) {
    auto& slowest = slowest_[call.id.first];
    slowest.emplace(call.span.until_ns - call.span.from_ns, call.id.second);
    if (slowest.size() <= profile::kSlowestCalls) return;
    unwanted_.insert(slowest.top().second);
    slowest.pop();
  }

  // `wanted` has the calls that are open or among the slowest. One that has just ended may be missing from it once.
  void note_wanted(const SumTable& table, const absl::flat_hash_set<uint64_t>& wanted) {
    const absl::flat_hash_set<uint64_t> were_missing = std::exchange(missing_, {});
    for (const Labels& labels : table.label_sets) {
      const profile::Label* label = profile::find_label(labels, profile::kCallLabel);
      if (label != nullptr && !wanted.contains(id_in(*label)))
        (were_missing.contains(id_in(*label)) ? unwanted_ : missing_).insert(id_in(*label));
    }
    for (const uint64_t id : wanted) unwanted_.erase(id);
  }

  // Takes the labels of unwanted calls out of the sums, if there are more than `few`. Returns whether it has.
  bool forget(Sums& sums, size_t few) {
    if (unwanted_.size() <= few) return false;
    const auto is_unwanted = [this](const profile::Label& label) {
      return label.key == profile::kCallLabel && unwanted_.contains(id_in(label));
    };
    sums.rewrite([&](SumTable& table) {
      for (Labels& labels : table.label_sets) std::erase_if(labels, is_unwanted);
    });
    unwanted_.clear();
    return true;
  }

 private:
  static uint64_t id_in(const profile::Label& label) {
    return static_cast<uint64_t>(label.number.value_or(0));
  }

  using Ended = std::pair<uint64_t, uint64_t>;  // a duration and an id
  absl::flat_hash_map<uint32_t, std::priority_queue<Ended, std::vector<Ended>, std::greater<>>>
      slowest_;  // by function
  absl::flat_hash_set<uint64_t> missing_;
  absl::flat_hash_set<uint64_t> unwanted_;
};

}  // namespace nexus::collector
