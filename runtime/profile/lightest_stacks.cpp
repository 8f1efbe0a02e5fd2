#include "profile/lightest_stacks.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cmath>

#include "profile/holders.h"
#include "profile/sample_sums.h"
#include "profile/unused.h"

namespace nexus::profile {
namespace {

// A leaf stays if it has this part of the weight that a caller needs.
constexpr double kLeafPart = 1.0 / 16;
// The same for a set of labels, once no caller is left.
constexpr double kLabelsPart = 1.0 / 4096;

struct Row {
  Sample* sample;
  double weight;              // the sum of its shares in all sample types
  size_t callers;             // the frames above its leaf, or above its marker
  double weight_of_leaf = 0;  // in all rows
  size_t callers_of_holder =
      0;  // a leaf below [held by] or [woken by] is another thread's, and needs this many
  // What the latest threshold leaves of it. Rows with the same callers left have the same `node`.
  size_t kept_callers = 0;
  size_t node = 0;
  bool keeps_leaf = true;
  uint32_t label_set = 0;

  [[nodiscard]] auto root() const { return sample->locations.rbegin(); }
  [[nodiscard]] auto end_of_callers() const { return root() + static_cast<ptrdiff_t>(callers); }
  // Returns -1 beyond the callers.
  [[nodiscard]] int64_t caller(size_t depth) const {
    return depth < callers ? int64_t{root()[static_cast<ptrdiff_t>(depth)]} : -1;
  }
  [[nodiscard]] bool is_whole() const { return keeps_leaf && kept_callers + 1 == sample->locations.size(); }
};

std::vector<Row> sorted_rows(std::vector<Sample>& samples, Markers markers) {
  std::vector<double> totals(samples.front().values.size(), 1e-9);
  for (const Sample& sample : samples) {
    for (size_t type = 0; type < totals.size(); ++type)
      totals[type] += std::abs(static_cast<double>(sample.values[type]));
  }
  std::vector<Row> rows;
  for (Sample& sample : samples) {
    const std::vector<uint32_t>& stack = sample.locations;
    if (stack.empty()) continue;
    Row& row = rows.emplace_back(Row{
        &sample, 0,
        static_cast<size_t>(std::find(stack.rbegin(), stack.rend() - 1, markers.merged) - stack.rbegin())});
    const uint32_t to_other_thread[] = {markers.held_by, markers.woken_by};
    row.callers_of_holder =
        static_cast<size_t>(stack.end() - std::ranges::find_first_of(stack, to_other_thread));
    for (size_t type = 0; type < totals.size(); ++type)
      row.weight += std::abs(static_cast<double>(sample.values[type])) / totals[type];
  }
  std::ranges::sort(rows, [](const Row& a, const Row& b) {
    return std::lexicographical_compare(a.root(), a.end_of_callers(), b.root(), b.end_of_callers());
  });
  return rows;
}

// Walks down the tree of callers for as long as a node has the threshold's weight.
void keep_heavy_callers(std::vector<Row>& rows, double threshold) {
  struct Node {
    size_t first, end, depth;
  };
  size_t number = 0;
  for (std::vector<Node> heavy{{0, rows.size(), 0}}; !heavy.empty(); ++number) {
    const Node node = heavy.back();
    heavy.pop_back();
    for (size_t first = node.first, end = first; first < node.end; first = end) {
      const int64_t callee = rows[first].caller(node.depth);
      double weight = 0;
      for (; end < node.end && rows[end].caller(node.depth) == callee; ++end) {
        weight += rows[end].weight;
        rows[end].kept_callers = node.depth;
        rows[end].node = number;
      }
      if (callee >= 0 && weight >= threshold) heavy.push_back({first, end, node.depth + 1});
    }
  }
}

bool fits(const std::vector<Row>& rows, size_t most_frames) {
  absl::flat_hash_set<std::tuple<size_t, int64_t, uint32_t, bool>> distinct;
  size_t size = 0;
  for (const Row& row : rows) {
    const int64_t leaf = row.keeps_leaf ? int64_t{row.sample->locations[0]} : -1;
    if (distinct.emplace(row.node, leaf, row.label_set, row.is_whole()).second)
      size += size_in_frames({}) + row.kept_callers + 2;
    if (size > most_frames) return false;
  }
  return true;
}

// For each set of labels, the index of one with only those that say whose time it is. Such sets are added.
std::vector<uint32_t> add_coarse_sets(std::vector<std::vector<Label>>& label_sets) {
  std::map<std::vector<Label>, uint32_t> known{{{}, 0}};
  std::vector<uint32_t> coarse(label_sets.size());
  for (size_t index = 0; index < coarse.size(); ++index) {
    std::vector<Label> labels = label_sets[index];
    std::erase_if(labels, [](const Label& each) {
      return each.key != "function" && each.key != "scope" && each.key != "state";
    });
    const auto [entry, is_new] = known.try_emplace(labels, label_sets.size());
    if (is_new) label_sets.push_back(std::move(labels));
    coarse[index] = entry->second;
  }
  return coarse;
}

uint32_t location_named(Profile& profile, std::string_view name) {
  for (uint32_t index = 0; index < profile.locations.size(); ++index) {
    const std::vector<Line>& lines = profile.locations[index].lines;
    if (lines.size() == 1 && profile.functions[lines[0].function].name == name) return index;
  }
  profile.locations.push_back({std::nullopt, 0, {{static_cast<uint32_t>(profile.functions.size()), 0}}});
  profile.functions.push_back({std::string(name), {}, {}, 0});
  return static_cast<uint32_t>(profile.locations.size() - 1);
}

}  // namespace

void merge_lightest_stacks(std::vector<Sample>& samples, std::vector<std::vector<Label>>& label_sets,
                           Markers markers, size_t most_frames) {
  if (samples.empty()) return;
  std::vector<Row> rows = sorted_rows(samples, markers);
  const std::vector<uint32_t> coarse = add_coarse_sets(label_sets);
  absl::flat_hash_map<uint32_t, double> of_leaves;
  absl::flat_hash_map<uint32_t, double> of_labels;
  double total = 0;
  for (const Row& row : rows) {
    of_leaves[row.sample->locations[0]] += row.weight;
    of_labels[row.sample->label_set] += row.weight;
    total += row.weight;
  }
  of_leaves[markers.merged] = -1;
  for (Row& row : rows) row.weight_of_leaf = of_leaves[row.sample->locations[0]];
  // The threshold doubles until the rest fits, or until one row is left.
  for (int doublings = 0; doublings < 64; ++doublings) {
    const double threshold =
        std::ldexp(std::max(total, 1.0) / static_cast<double>(samples.size()), doublings - 1);
    keep_heavy_callers(rows, threshold);
    for (Row& row : rows) {
      row.keeps_leaf =
          row.weight_of_leaf >= threshold * kLeafPart && row.kept_callers >= row.callers_of_holder;
      const uint32_t own = row.sample->label_set;
      row.label_set = threshold <= total || of_labels[own] >= threshold * kLabelsPart ? own : coarse[own];
    }
    if (fits(rows, most_frames)) break;
  }
  for (const Row& row : rows) {
    row.sample->label_set = row.label_set;
    if (row.is_whole()) continue;
    const std::vector<uint32_t>& stack = row.sample->locations;
    std::vector<uint32_t> shorter(stack.begin(), stack.begin() + (row.keeps_leaf ? 1 : 0));
    shorter.push_back(markers.merged);
    shorter.insert(shorter.end(), stack.end() - static_cast<ptrdiff_t>(row.kept_callers), stack.end());
    row.sample->locations = std::move(shorter);
  }
}

void merge_lightest_stacks(Profile& profile, size_t most_frames) {
  const Markers markers{location_named(profile, kMerged), location_named(profile, kHeldBy),
                        location_named(profile, kWokenBy)};
  merge_lightest_stacks(profile.samples, profile.label_sets, markers, most_frames);
  SampleSums sums;
  for (Sample& sample : profile.samples) sums.add(std::move(sample));
  profile.samples = std::move(sums).take();
  drop_unused(profile);
}

}  // namespace nexus::profile
