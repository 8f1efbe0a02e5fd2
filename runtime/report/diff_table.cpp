#include "report/diff_table.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "report/escape.h"
#include "report/measures.h"
#include "report/short_name.h"
#include "report/table.h"
#include "report/units.h"

namespace nexus::report {
namespace {

std::string side_cell(const std::vector<double>& values, std::string_view unit) {
  if (values.empty()) return "-";
  const double median = median_of(values);
  constexpr double kLargest = 0x1p63 - 1024;
  const std::string text = format_value(std::llround(std::clamp(median, -kLargest, kLargest)), unit);
  return values.size() == 1 || median == 0 ? text
                                           : absl::StrFormat("%s ±%.0f%%", text, 100 * spread_of(values));
}

double change_of(const Runs& runs) { return median_of(runs.changed) - median_of(runs.base); }

void append_cells(std::vector<std::string>& row, const Runs& runs, std::string_view unit, bool is_noise) {
  row.push_back(side_cell(runs.base, unit));
  row.push_back(side_cell(runs.changed, unit));
  if (runs.base.empty() || runs.changed.empty()) {
    row.emplace_back("-");
    return;
  }
  row.push_back(format_change(median_of(runs.base), median_of(runs.changed)) +
                (is_noise && change_of(runs) != 0 ? " ≈" : ""));
}

void append_cells(std::vector<std::string>& row, const Comparison& comparison, const SampledValue& value) {
  append_cells(row, value.runs, comparison.unit(), is_within_noise(comparison, value.runs, value.variance));
}

// A change in a function's own time comes first, since every caller above it shows the same change in its total.
std::vector<const FunctionValues*> by_change(const std::vector<FunctionValues>& functions,
                                             const profile::FrameTable& table) {
  std::multimap<std::tuple<double, double, double, std::string_view>, const FunctionValues*> ranked;
  for (const FunctionValues& function : functions) {
    ranked.emplace(
        std::tuple(-std::abs(change_of(function.self.runs)), -std::abs(change_of(function.total.runs)),
                   -median_of(function.total.runs.changed), std::string_view(table.names()[function.name])),
        &function);
  }
  std::vector<const FunctionValues*> ordered;
  ordered.reserve(ranked.size());
  for (const auto& [rank, function] : ranked) ordered.push_back(function);
  return ordered;
}

std::string note_on_noise(const Comparison& comparison) {
  if (!comparison.is_repeated())
    return comparison.variance_unit != 0 ? "\n≈ marks a change within sampling noise (95% confidence).\n"
                                         : "";
  return absl::StrFormat(
      "\nValues are medians of %d and %d runs, and ± reaches the furthest run. ≈ marks a change within noise "
      "%s.\n",
      comparison.base_runs, comparison.new_runs(),
      are_enough_runs(comparison.base_runs, comparison.new_runs())
          ? "(Mann-Whitney, 5%)"
          : "(the sides overlap; 95% confidence takes four runs on each)");
}

// A caller's wait and the work that it carried to another thread are both in the total, so their parts are shown.
void append_scopes(Table& table, const Comparison& comparison) {
  const std::map<std::string, SampledValue> scopes = values_by_scope(comparison);
  if (!scopes.contains("carried")) return;
  for (const char* name : {"inside", "carried", "other"}) {
    const auto scope = scopes.find(name);
    if (scope == scopes.end()) continue;
    append_cells(table.emplace_back(1, std::string("of which ") + name), comparison, scope->second);
    table.back().resize(table[0].size());
  }
}

std::string functions_table(const Comparison& comparison, size_t rows) {
  Table table = {{"Function", "Base", "New", "Change", "Base self", "New self", "Change self"},
                 {"**Total** " + markdown_code(short_name(comparison.stacks.sample_types[0].type))}};
  append_cells(table[1], comparison, total_of_runs(comparison));
  table[1].resize(table[0].size());
  append_scopes(table, comparison);

  const profile::FrameTable frames(comparison.stacks);
  const std::vector<FunctionValues> functions = function_values(comparison, frames);
  std::vector<const FunctionValues*> shown = by_change(functions, frames);
  if (rows != 0 && shown.size() > rows) shown.resize(rows);
  for (const FunctionValues* function : shown) {
    auto& row = table.emplace_back(1, markdown_code(short_name(frames.names()[function->name])));
    append_cells(row, comparison, function->total);
    append_cells(row, comparison, function->self);
  }
  return to_markdown(table, 1) + note_on_noise(comparison);
}

void append_calls(Table& table, const Comparison& comparison, const CallsByRun::value_type& function) {
  for (const char* name : {"calls", "p50", "p99", "allocs", "alloc_bytes"}) {
    const CallMeasure& measure = *find_call_measure(name);
    const Runs runs = comparison.measure([&](size_t run) { return measure.value(function.second[run]); });
    if (runs.base.empty() && runs.changed.empty()) continue;
    table.push_back({markdown_code(short_name(function.first)), name});
    const bool can_judge = comparison.is_repeated() && !runs.base.empty() && !runs.changed.empty();
    append_cells(table.back(), runs, measure.unit, can_judge && differ_by_chance(runs));
  }
}

std::string compared_calls_table(const Comparison& comparison, size_t rows) {
  const CallsByRun functions = calls_by_run(comparison);
  if (functions.empty()) return "";
  std::multimap<uint64_t, const CallsByRun::value_type*, std::greater<>> by_time;
  for (const auto& function : functions) {
    uint64_t most_ns = 0;
    for (const profile::CallStats* stats : function.second) {
      if (stats != nullptr && stats->timing) most_ns = std::max(most_ns, stats->timing->total_ns);
    }
    by_time.emplace(most_ns, &function);
  }
  Table table = {{"Function", "Measure", "Base", "New", "Change"}};
  size_t shown = 0;
  for (const auto& [ns, function] : by_time) {
    append_calls(table, comparison, *function);
    if (++shown == rows) break;
  }
  return "\n" + to_markdown(table, 2);
}

}  // namespace

std::string diff_table(const Comparison& comparison, size_t rows) {
  return functions_table(comparison, rows) + compared_calls_table(comparison, rows);
}

}  // namespace nexus::report
