#include "report/totals.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace nexus::report {
namespace {

// Adds each sample to the rows of its frames.
void add_samples(const profile::Profile& profile, const profile::FrameTable& table, size_t type,
                 const std::vector<uint32_t>& row_of_frame, std::vector<Total>& rows) {
  std::vector<const profile::Sample*> counted_in(rows.size());
  std::vector<uint32_t> stack;
  for (const profile::Sample& sample : profile.samples) {
    const int64_t value = sample.values[type];
    if (value == 0 || sample.locations.empty()) continue;
    const int64_t blocked = is_blocked(profile.label_sets[sample.label_set]) ? value : 0;
    table.frames_of(sample, stack);
    rows[row_of_frame[stack.back()]].self += value;
    for (const uint32_t frame : stack) {
      const uint32_t row = row_of_frame[frame];
      if (std::exchange(counted_in[row], &sample) == &sample) continue;
      rows[row].has_samples = true;
      rows[row].total += value;
      rows[row].blocked += blocked;
    }
  }
}

}  // namespace

std::vector<Total> function_totals(const profile::Profile& profile, const profile::FrameTable& table,
                                   size_t type) {
  std::vector<Total> rows(table.names().size());
  for (uint32_t name = 0; name < rows.size(); ++name) rows[name].name = name;
  std::vector<uint32_t> row_of_frame;
  row_of_frame.reserve(table.frames().size());
  for (const profile::Frame& frame : table.frames()) row_of_frame.push_back(frame.name);
  add_samples(profile, table, type, row_of_frame, rows);
  return rows;
}

std::vector<Total> line_totals(const profile::Profile& profile, const profile::FrameTable& table,
                               size_t type) {
  const auto place = [](const auto& item) { return std::tuple(item.name, item.file, item.line); };
  std::vector<uint32_t> order(table.frames().size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](uint32_t frame) { return place(table.frames()[frame]); });
  std::vector<Total> rows;
  std::vector<uint32_t> row_of_frame(order.size());
  for (const uint32_t index : order) {
    const profile::Frame& frame = table.frames()[index];
    if (rows.empty() || place(rows.back()) != place(frame))
      rows.push_back({.name = frame.name, .file = frame.file, .line = frame.line});
    row_of_frame[index] = static_cast<uint32_t>(rows.size() - 1);
  }
  add_samples(profile, table, type, row_of_frame, rows);
  std::erase_if(rows, [](const Total& row) { return !row.has_samples; });
  return rows;
}

}  // namespace nexus::report
