#include "report/gate.h"

#include <absl/strings/str_cat.h>

#include <charconv>
#include <cmath>

#include "options/spelling.h"
#include "report/globs.h"
#include "report/measures.h"
#include "report/short_name.h"
#include "report/units.h"

namespace nexus::report {
namespace {

constexpr std::string_view kMeasures[] = {"total", "per_call", "calls",  "mean",        "p50",
                                          "p90",   "p99",      "allocs", "alloc_bytes", "work"};

std::optional<double> parse_percent(std::string_view text) {
  if (text.ends_with('%')) text.remove_suffix(1);
  double percent = 0;
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, percent);
  if (result.ec != std::errc() || result.ptr != end || !std::isfinite(percent) || percent < 0)
    return std::nullopt;
  return percent;
}

struct Measured {
  std::string function;  // empty for the whole profile
  Runs runs;
};

absl::StatusOr<std::vector<Measured>> sampled_functions(const Comparison& comparison,
                                                        const std::string& glob) {
  const profile::FrameTable table(comparison.stacks);
  const std::vector<bool> matches = matching_names(table, glob);
  std::vector<Measured> found;
  for (FunctionValues& function : function_values(comparison, table)) {
    if (matches[function.name])
      found.push_back({table.names()[function.name], std::move(function.total.runs)});
  }
  if (found.empty()) return no_function_matches(table, glob);
  return found;
}

std::map<std::string_view, Runs> measure_calls(const Comparison& comparison, const std::string& name) {
  const CallMeasure* measure = find_call_measure(name);
  if (measure == nullptr) return values_per_call(comparison, profile::FrameTable(comparison.stacks));
  std::map<std::string_view, Runs> functions;
  for (const auto& function : calls_by_run(comparison))
    functions[function.first] =
        comparison.measure([&](size_t run) { return measure->value(function.second[run]); });
  return functions;
}

absl::StatusOr<std::vector<Measured>> annotated_functions(const Comparison& comparison, const Gate& gate) {
  std::vector<Measured> found;
  bool any_matches = false;
  for (auto& [function, runs] : measure_calls(comparison, gate.measure)) {
    if (gate.glob && !name_matches(*gate.glob, function)) continue;
    any_matches = true;
    if (!runs.base.empty() && !runs.changed.empty())
      found.push_back({std::string(function), std::move(runs)});
  }
  if (!found.empty()) return found;
  if (gate.glob && !any_matches)
    return absl::NotFoundError("no annotated function matches '" + *gate.glob + "'");
  return absl::NotFoundError(absl::StrCat("no annotated function", gate.glob ? " that matches" : "", " has '",
                                          gate.measure, "' on both sides"));
}

absl::StatusOr<std::vector<Measured>> measure_for(const Gate& gate, const Comparison& comparison) {
  if (gate.measure != "total") return annotated_functions(comparison, gate);
  if (gate.glob) return sampled_functions(comparison, *gate.glob);
  return std::vector<Measured>{{"", total_of_runs(comparison).runs}};
}

}  // namespace

absl::StatusOr<Gate> parse_gate(std::string_view text) {
  // A glob may hold both signs, as in operator==.
  const size_t equals = text.rfind('=');
  const std::string_view subject = equals == std::string_view::npos ? "total" : text.substr(0, equals);
  const std::string limit(text.substr(equals + 1));
  const std::optional<double> percent = parse_percent(limit);
  if (!percent) {
    return absl::InvalidArgumentError(
        "expected a percentage such as 5%, or a measure with one such as p50=5%, not '" + std::string(text) +
        "'");
  }
  const size_t at = subject.find('@');
  const std::string measure(subject.substr(0, at));
  if (std::ranges::find(kMeasures, measure) == std::end(kMeasures)) {
    base::Message choices;
    options::append_choices(choices, measure, kMeasures);
    return absl::InvalidArgumentError("unknown measure '" + measure + "'" + choices.c_str());
  }
  return Gate{.measure = measure,
              .glob = at == std::string_view::npos ? std::nullopt
                                                   : std::optional(std::string(subject.substr(at + 1))),
              .percent = *percent,
              .limit = limit.ends_with('%') ? limit : limit + "%"};
}

absl::StatusOr<std::vector<Excess>> check_gate(const Gate& gate, const Comparison& comparison) {
  const absl::StatusOr<std::vector<Measured>> all = measure_for(gate, comparison);
  if (!all.ok()) return all.status();
  std::vector<Excess> excesses;
  for (const auto& [function, runs] : *all) {
    const double base = median_of(runs.base);
    const double changed = median_of(runs.changed);
    // A threshold such as 0.3 has no exact double, and growth by just that much must pass.
    constexpr double kRounding = 1e-13;
    if (100 * (changed - base) <= gate.percent * std::abs(base) * (1 + kRounding)) continue;
    const std::string subject = function.empty() ? "the total" : gate.measure + " of " + short_name(function);
    excesses.push_back({.message = absl::StrCat(subject, " grew by more than ", gate.limit, ": ",
                                                format_change(base, changed)),
                        .is_noise = comparison.is_repeated() && differ_by_chance(runs),
                        .measure = gate.measure,
                        .function = function,
                        .limit_percent = gate.percent,
                        .runs = runs});
  }
  return excesses;
}

}  // namespace nexus::report
