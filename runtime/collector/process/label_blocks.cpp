#include "collector/process/label_blocks.h"

#include <algorithm>

#include "base/strings.h"
#include "profile/label_names.h"

namespace nexus::collector {
namespace {

constexpr size_t kMostKnownLabels = 16384;

// A program's label must not pass for one of those that Nexus gives to samples.
std::string key_for(std::string name) {
  return profile::is_own_label(name) ? "user." + name : std::move(name);
}

std::string printable_text(const wire::LabelValue& value) {
  return base::printable(std::string(value.text, std::min<uint64_t>(value.size, sizeof value.text)));
}

void set_value(profile::Label& label, const wire::LabelValue& value) {
  label.number = value.size == wire::LabelValue::kIsNumber ? std::optional(value.number) : std::nullopt;
  label.text = label.number ? "" : printable_text(value);
}

}  // namespace

bool LabelBlocks::add(wire::Block& shared, const wire::Block& copy, const wire::Tally* tally) {
  switch (copy.kind) {
    case wire::BlockKind::LabelSets:
      if (copy.size != sizeof(wire::LabelSets)) return false;
      sets_ = shared.payload<wire::LabelSets>();
      return true;
    case wire::BlockKind::ValueNames: {
      if (copy.size != sizeof(wire::ValueNames)) return false;
      const auto* page = shared.payload<wire::ValueNames>();
      names_[{copy.function, page->key, page->number}] = page;
      return true;
    }
    case wire::BlockKind::LabelTally:
      if (copy.size != sizeof(wire::LabelTally) || tally == nullptr) return false;
      counts_[copy.function].recent.push_back({{&shared, copy.size}, tally});
      by_slot_[{copy.thread, copy.function}] = {shared.payload<wire::LabelTally>(), tally};
      return true;
    case wire::BlockKind::ValueTallies:
      if (copy.size != sizeof(wire::ValueTallies)) return false;
      counts_[copy.function].tallies.push_back({&shared, copy.size});
      return true;
    case wire::BlockKind::ValueBuckets:
      counts_[copy.function].buckets.push_back({&shared, copy.size});
      return true;
    default:
      return false;
  }
}

const LabelBlocks::Counts* LabelBlocks::counts_of(uint32_t function) const {
  const auto found = counts_.find(function);
  return found != counts_.end() ? &found->second : nullptr;
}

template <class Record>
const Record* LabelBlocks::record_at(wire::LabelsHandle handle) const {
  const size_t offset = handle * wire::kHandleUnit;
  const bool is_inside = offset >= sizeof(wire::Header) && offset + sizeof(Record) <= memory_.bytes().size();
  return is_inside ? reinterpret_cast<const Record*>(memory_.bytes().data() + offset) : nullptr;
}

std::optional<wire::CallLabels> LabelBlocks::of_call(wire::LabelsHandle handle, uint64_t start) const {
  const auto* shared = record_at<wire::CallLabels>(handle);
  if (shared == nullptr || __atomic_load_n(&shared->start, __ATOMIC_ACQUIRE) != start) return std::nullopt;
  const wire::CallLabels copy = *shared;
  std::atomic_thread_fence(std::memory_order_acquire);
  return __atomic_load_n(&shared->start, __ATOMIC_RELAXED) == start ? std::optional(copy) : std::nullopt;
}

std::optional<wire::CallLabels> LabelBlocks::of_latest_call(uint32_t slot, uint32_t function,
                                                            uint64_t start) const {
  const auto found = by_slot_.find({slot, function});
  if (found == by_slot_.end()) return std::nullopt;
  const auto [labelled, tally] = found->second;
  const std::optional<wire::CallLabels> labels = of_call(labelled->latest.load(), start);
  // All calls that are not timed have the same start.
  const bool is_stale =
      labels && start == 1 && labels->ordinal != __atomic_load_n(&tally->calls, __ATOMIC_RELAXED);
  return is_stale ? std::nullopt : labels;
}

wire::LabelIds LabelBlocks::of_set(wire::LabelSetId id) const {
  return sets_ != nullptr && id != 0 ? sets_->sets[id] : wire::LabelIds{};
}

const wire::LabelValue* LabelBlocks::value(uint32_t function, uint32_t key, wire::ValueId id) const {
  const auto page = names_.find({function, key, id / wire::kValuesPerPage});
  return page != names_.end() ? &page->second->items[id % wire::kValuesPerPage] : nullptr;
}

std::optional<profile::Label> LabelBlocks::label(uint32_t function, uint32_t key, wire::ValueId id) const {
  const wire::LabelValue* name = value(function, key, wire::kNoValue);
  const wire::LabelValue* known = value(function, key, id);
  if (id == wire::kNoValue || name == nullptr || name->size == 0 || known == nullptr) return std::nullopt;
  profile::Label label{key_for(printable_text(*name)), std::string(base::kOtherValue), std::nullopt, {}};
  if (id != wire::kOtherValue) set_value(label, *known);
  return label;
}

std::shared_ptr<const std::vector<profile::Label>> LabelBlocks::labels(uint32_t function,
                                                                       wire::LabelIds ids) const {
  ids.of[wire::kSizeKey] = wire::kNoValue;
  if (ids == wire::LabelIds{}) return nullptr;
  const std::pair name(function, std::to_array(ids.of));
  if (const auto known = known_labels_.find(name); known != known_labels_.end()) return known->second;
  auto made = std::make_shared<std::vector<profile::Label>>();
  for (uint32_t key = 0; key < wire::kSizeKey; ++key) {
    if (ids.of[key] == wire::kNoValue) continue;
    std::optional<profile::Label> found = label(function, key, ids.of[key]);
    // Its page may be among the blocks that are yet to be read.
    if (!found) return made;
    made->push_back(std::move(*found));
  }
  if (known_labels_.size() >= kMostKnownLabels) known_labels_.clear();
  return known_labels_[name] = std::move(made);
}

void LabelBlocks::describe(uint32_t function, const wire::CallLabels& labels, profile::SlowCall& call) const {
  if (labels.ids.of[wire::kSizeKey] != wire::kNoValue) call.size = labels.size;
  const auto* own = record_at<wire::OwnValues>(labels.own_values);
  for (uint32_t key = 0; key < wire::kSizeKey; ++key) {
    std::optional<profile::Label> found = label(function, key, labels.ids.of[key]);
    if (!found) continue;
    if (labels.ids.of[key] == wire::kOtherValue && own != nullptr) set_value(*found, own->of[key]);
    call.labels[found->key] = text_of(*found);
  }
}

}  // namespace nexus::collector
