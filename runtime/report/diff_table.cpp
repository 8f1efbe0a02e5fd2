#include "report/diff_table.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "report/escape.h"
#include "report/function_totals.h"
#include "report/short_name.h"
#include "report/table.h"
#include "report/units.h"

namespace nexus::report {
namespace {

using profile::CallStats;

struct Change {
  int64_t base = 0;
  int64_t changed = 0;
  int64_t variance = 0;
  [[nodiscard]] int64_t size() const { return std::abs(changed - base); }
};

struct FunctionChange {
  std::string_view name;
  Change total;
  Change self;
};

void append_cells(std::vector<std::string>& row, const Comparison& comparison, const Change& change) {
  const std::string& unit = comparison.stacks.sample_types[0].unit;
  const bool noise = change.size() != 0 && is_within_noise(comparison, change.size(), change.variance);
  row.push_back(format_value(change.base, unit));
  row.push_back(format_value(change.changed, unit));
  row.push_back(format_change(static_cast<double>(change.base), static_cast<double>(change.changed)) +
                (noise ? " ≈" : ""));
}

// A change in a function's own time comes first, since every caller above it shows the same change in its total.
std::vector<FunctionChange> function_changes(const Comparison& comparison, const profile::FrameTable& table) {
  const auto base = function_totals(comparison.stacks, table, Comparison::kBase);
  const auto changed = function_totals(comparison.stacks, table, Comparison::kNew);
  const auto variance = function_totals(comparison.stacks, table, Comparison::kVariance);
  std::vector<FunctionChange> changes;
  for (size_t i = 0; i < base.size(); ++i) {
    if (base[i].total == 0 && changed[i].total == 0) continue;
    changes.push_back({.name = table.names()[i],
                       .total = {base[i].total, changed[i].total, variance[i].total},
                       .self = {base[i].self, changed[i].self, variance[i].self}});
  }
  const auto rank = [](const FunctionChange& change) {
    return std::tuple(-change.self.size(), -change.total.size(), -change.total.changed, change.name);
  };
  std::sort(changes.begin(), changes.end(), [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
  return changes;
}

std::string functions_table(const Comparison& comparison, size_t rows) {
  const profile::Profile& stacks = comparison.stacks;
  Table table = {{"Function", "Base", "New", "Change", "Base self", "New self", "Change self"},
                 {"**Total** " + markdown_code(short_name(stacks.sample_types[0].type))}};
  append_cells(table[1], comparison,
               {total_of(stacks, Comparison::kBase), total_of(stacks, Comparison::kNew),
                total_of(stacks, Comparison::kVariance)});
  table[1].resize(table[0].size());

  const profile::FrameTable frames(stacks);
  std::vector<FunctionChange> changes = function_changes(comparison, frames);
  if (rows != 0 && changes.size() > rows) changes.resize(rows);
  for (const FunctionChange& change : changes) {
    auto& row = table.emplace_back(1, markdown_code(short_name(change.name)));
    append_cells(row, comparison, change.total);
    append_cells(row, comparison, change.self);
  }
  const bool sampled = comparison.variance_unit != 0;
  return to_markdown(table, 1) +
         (sampled ? "\n≈ marks a change within sampling noise (95% confidence).\n" : "");
}

using Measure = std::optional<uint64_t>;

Measure percentile_of(const CallStats* stats, uint64_t profile::Percentiles::* rank) {
  if (stats == nullptr || !stats->timing) return std::nullopt;
  const std::optional<profile::Percentiles> ranks = percentiles_of(*stats->timing);
  return ranks ? Measure((*ranks).*rank) : std::nullopt;
}

struct CallsPair {
  const CallStats* base = nullptr;
  const CallStats* changed = nullptr;
};

void append_calls(Table& table, std::string_view function, const CallsPair& pair) {
  const auto append = [&](const char* measure, Measure base, Measure changed,
                          std::string (*format)(uint64_t)) {
    if (!base && !changed) return;
    table.push_back(
        {markdown_code(short_name(function)), measure, base ? format(*base) : "-",
         changed ? format(*changed) : "-",
         base && changed ? format_change(static_cast<double>(*base), static_cast<double>(*changed)) : "-"});
  };
  const auto calls = [](const CallStats* stats) { return stats == nullptr ? 0 : stats->calls; };
  append("calls", calls(pair.base), calls(pair.changed), format_count);
  using profile::Percentiles;
  for (const auto& [name, rank] :
       {std::pair("p50", &Percentiles::p50_ns), std::pair("p99", &Percentiles::p99_ns)}) {
    append(name, percentile_of(pair.base, rank), percentile_of(pair.changed, rank), format_duration);
  }
}

std::string calls_table(const Comparison& comparison, size_t rows) {
  std::map<std::string_view, CallsPair> by_name;
  for (const CallStats& stats : comparison.base_calls) by_name[stats.function].base = &stats;
  for (const CallStats& stats : comparison.new_calls) by_name[stats.function].changed = &stats;
  if (by_name.empty()) return "";

  const auto time = [](const CallStats* stats) {
    return stats != nullptr && stats->timing ? stats->timing->total_ns : 0;
  };
  std::multimap<uint64_t, std::string_view, std::greater<>> by_time;
  for (const auto& [name, pair] : by_name)
    by_time.emplace(std::max(time(pair.base), time(pair.changed)), name);
  Table table = {{"Function", "Measure", "Base", "New", "Change"}};
  size_t shown = 0;
  for (const auto& [ns, name] : by_time) {
    append_calls(table, name, by_name[name]);
    if (++shown == rows) break;
  }
  return "\n" + to_markdown(table, 2);
}

}  // namespace

std::string format_change(double base, double changed) {
  if (base == changed) return "0.0%";
  return base == 0 ? "new" : absl::StrFormat("%+.1f%%", 100 * (changed - base) / std::abs(base));
}

std::string diff_table(const Comparison& comparison, size_t rows) {
  return functions_table(comparison, rows) + calls_table(comparison, rows);
}

}  // namespace nexus::report
