#include "profile/unused.h"

#include <utility>

namespace nexus::profile {
namespace {

// Makes a new list of the items that are asked for, in that order.
template <class Item>
class Renumbering {
 public:
  explicit Renumbering(std::vector<Item>& items)
      : items_(items), old_(std::exchange(items, {})), new_index_(old_.size(), kUnused) {}

  uint32_t keep(uint32_t old_index) {
    if (new_index_[old_index] == kUnused) {
      new_index_[old_index] = static_cast<uint32_t>(items_.size());
      items_.push_back(std::move(old_[old_index]));
    }
    return new_index_[old_index];
  }

 private:
  static constexpr uint32_t kUnused = UINT32_MAX;
  std::vector<Item>& items_;
  std::vector<Item> old_;
  std::vector<uint32_t> new_index_;
};

}  // namespace

void drop_unused(Profile& profile) {
  Renumbering label_sets(profile.label_sets);
  Renumbering locations(profile.locations);
  Renumbering functions(profile.functions);
  label_sets.keep(0);
  for (Sample& sample : profile.samples) {
    sample.label_set = label_sets.keep(sample.label_set);
    for (uint32_t& location : sample.locations) location = locations.keep(location);
  }
  for (Location& location : profile.locations) {
    for (Line& line : location.lines) line.function = functions.keep(line.function);
  }
}

}  // namespace nexus::profile
