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

std::string note_on_noise(const Comparison& comparison) {
  if (!comparison.is_repeated())
    return comparison.variance_unit != 0 || comparison.moved_work != 0
               ? "\n≈ marks a change within sampling noise (95% confidence).\n"
               : "";
  return absl::StrFormat(
      "\nValues are medians of %d and %d runs, and ± reaches the furthest run. ≈ marks a change within noise "
      "%s.\n",
      comparison.base_runs, comparison.new_runs(),
      are_enough_runs(comparison.base_runs, comparison.new_runs())
          ? "(Mann-Whitney, 5%)"
          : "(the sides overlap; 95% confidence takes four runs on each)");
}

std::string note_on_work(const Comparison& comparison) {
  const auto share = [](const std::vector<double>& shares) {
    return shares.empty() ? "an unknown share" : absl::StrFormat("%.1f%%", 100 * median_of(shares));
  };
  std::string text;
  if (comparison.stacks.sample_types[Comparison::kBase] == profile::work_type())
    text = "\nThe work above is sampled by stack. That of the profiled functions below is exact.\n";
  if (const Runs shares = uncounted_shares(comparison); !shares.base.empty() || !shares.changed.empty()) {
    absl::StrAppendFormat(&text,
                          "%sUncounted code took %s of the CPU time in the base, and %s in the new build.\n",
                          text.empty() ? "\n" : "", share(shares.base), share(shares.changed));
  }
  return text;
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
  for (const FunctionValues& function : most_changed_functions(comparison, frames, rows)) {
    auto& row = table.emplace_back(1, markdown_code(short_name(frames.names()[function.name])));
    append_cells(row, comparison, function.total);
    append_cells(row, comparison, function.self);
  }
  return to_markdown(table, 1) + note_on_noise(comparison) + note_on_work(comparison);
}

void append_measures(Table& table, const std::vector<std::string>& names, const ComparedCalls& calls,
                     const DiffOptions& options) {
  for (const auto& [measure, runs, is_noise] : calls.measures) {
    if (!options.shows_times && measure->unit == "nanoseconds") continue;
    table.emplace_back(names).emplace_back(measure->name);
    append_cells(table.back(), runs, measure->unit, is_noise);
  }
}

std::string compared_calls_table(const Comparison& comparison, const DiffOptions& options) {
  Table table = {{"Function", "Measure", "Base", "New", "Change"}};
  for (const ComparedCalls& calls : compared_functions(comparison, options.rows))
    append_measures(table, {markdown_code(short_name(calls.name.function))}, calls, options);
  return table.size() == 1 ? "" : "\n" + to_markdown(table, 2);
}

std::string compared_values_table(const Comparison& comparison, const std::string& key,
                                  const DiffOptions& options) {
  const std::vector<ComparedCalls> values = compared_values(comparison, key, options.rows);
  const bool has_calls = !values.empty() && !values.front().name.function.empty();
  Table table = {{markdown_code(key), "Measure", "Base", "New", "Change"}};
  if (has_calls) table[0].insert(table[0].begin(), "Function");
  for (const ComparedCalls& value : values) {
    std::vector<std::string> names = {markdown_code(shown_value(value.name.value))};
    if (has_calls) names.insert(names.begin(), markdown_code(short_name(value.name.function)));
    append_measures(table, names, value, options);
    // Calls have their exact work among the measures.
    if (has_calls && comparison.stacks.sample_types[0] == profile::work_type()) continue;
    table.emplace_back(names).push_back(markdown_code(short_name(comparison.stacks.sample_types[0].type)));
    append_cells(table.back(), comparison, value.sampled);
  }
  return "\n" + to_markdown(table, has_calls ? 3 : 2);
}

}  // namespace

std::string diff_table(const Comparison& comparison, const DiffOptions& options) {
  return functions_table(comparison, options.rows) + compared_calls_table(comparison, options) +
         (options.by ? compared_values_table(comparison, *options.by, options) : "");
}

}  // namespace nexus::report
