// The blocks that hold the labels of calls, and the way from their numbers to text. wire/labels.h has their layouts.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <optional>
#include <tuple>
#include <vector>

#include "collector/process/shared_memory.h"
#include "profile/profile.h"
#include "wire/labels.h"

namespace nexus::collector {

class LabelBlocks {
 public:
  // What the threads have counted of one function.
  struct Counts {
    std::vector<std::pair<Guarded<wire::LabelTally>, const wire::Tally*>> recent;
    std::vector<Guarded<wire::ValueTallies>> tallies;
    std::vector<Guarded<wire::ValueBucket>> buckets;
  };

  explicit LabelBlocks(const SharedMemory& memory) : memory_(memory) {}

  // `tally` is that of the block's slot and function, or null. Returns false if the block is not well formed.
  bool add(wire::Block& shared, const wire::Block& copy, const wire::Tally* tally);

  // Null for a function that has had no labels.
  [[nodiscard]] const Counts* counts_of(uint32_t function) const;

  // These copy a call's record. They give nothing if it has none, or if the record is by now another call's.
  [[nodiscard]] std::optional<wire::CallLabels> of_call(wire::LabelsHandle handle, uint64_t start) const;
  [[nodiscard]] std::optional<wire::CallLabels> of_latest_call(uint32_t slot, uint32_t function,
                                                               uint64_t start) const;
  [[nodiscard]] wire::LabelIds of_set(wire::LabelSetId id) const;

  // Keys and texts are printable. It gives nothing for numbers that the probe has not told of.
  [[nodiscard]] std::optional<profile::Label> label(uint32_t function, uint32_t key, wire::ValueId id) const;
  // Null if there are none. Equal arguments mostly give the same pointer.
  [[nodiscard]] std::shared_ptr<const std::vector<profile::Label>> labels(uint32_t function,
                                                                          wire::LabelIds ids) const;
  // Gives a slow call its labels and its size. It keeps its own values where others have [other].
  void describe(uint32_t function, const wire::CallLabels& labels, profile::SlowCall& call) const;

 private:
  template <class Record>
  [[nodiscard]] const Record* record_at(wire::LabelsHandle handle) const;
  [[nodiscard]] const wire::LabelValue* value(uint32_t function, uint32_t key, wire::ValueId id) const;

  const SharedMemory& memory_;
  absl::flat_hash_map<uint32_t, Counts> counts_;  // by function
  absl::flat_hash_map<std::tuple<uint32_t, uint32_t, uint32_t>, const wire::ValueNames*>
      names_;  // by function, key and page
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, std::pair<const wire::LabelTally*, const wire::Tally*>>
      by_slot_;
  const wire::LabelSets* sets_ = nullptr;
  mutable absl::flat_hash_map<std::pair<uint32_t, std::array<wire::ValueId, wire::kKeys>>,
                              std::shared_ptr<const std::vector<profile::Label>>>
      known_labels_;
};

inline std::string text_of(const profile::Label& label) {
  return label.number ? std::to_string(*label.number) : label.text;
}

}  // namespace nexus::collector
