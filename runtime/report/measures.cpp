#include "report/measures.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>
#include <tuple>

#include "report/totals.h"

namespace nexus::report {
namespace {

using profile::CallStats;
using profile::Percentiles;
using Value = std::optional<double>;

Value calls_in(const CallStats* stats) { return stats == nullptr ? 0 : static_cast<double>(stats->calls); }

Value mean_in(const CallStats* stats) {
  if (stats == nullptr || !stats->timing || stats->calls == 0) return std::nullopt;
  return static_cast<double>(stats->timing->total_ns) / static_cast<double>(stats->calls);
}

Value time_in(const CallStats* stats) {
  if (stats == nullptr || !stats->timing) return std::nullopt;
  return static_cast<double>(stats->timing->total_ns);
}

template <uint64_t Percentiles::* Rank>
Value percentile_in(const CallStats* stats) {
  if (stats == nullptr || !stats->timing) return std::nullopt;
  const std::optional<Percentiles> ranks = percentiles_of(*stats->timing);
  return ranks ? Value(static_cast<double>((*ranks).*Rank)) : std::nullopt;
}

template <uint64_t profile::Allocations::* Part>
Value allocations_in(const CallStats* stats) {
  if (stats == nullptr || !stats->allocations) return std::nullopt;
  return static_cast<double>((*stats->allocations).*Part);
}

Value work_in(const CallStats* stats) {
  return stats != nullptr && stats->work ? Value(static_cast<double>(*stats->work)) : std::nullopt;
}

constexpr CallMeasure kCallMeasures[] = {
    {"calls", "count", calls_in},
    {"work", "count", work_in},
    {"time", "nanoseconds", time_in},
    {"mean", "nanoseconds", mean_in},
    {"p50", "nanoseconds", percentile_in<&Percentiles::p50_ns>},
    {"p90", "nanoseconds", percentile_in<&Percentiles::p90_ns>},
    {"p99", "nanoseconds", percentile_in<&Percentiles::p99_ns>},
    {"allocs", "count", allocations_in<&profile::Allocations::count>},
    {"alloc_bytes", "bytes", allocations_in<&profile::Allocations::bytes>}};

// A sample is a function's if it is labelled so, or has it in its stack. A file's only function has them all.
std::map<std::string_view, std::vector<int64_t>> sums_of_annotated(const Comparison& comparison,
                                                                   const profile::FrameTable& table,
                                                                   const CallsByRun& functions) {
  const profile::Profile& stacks = comparison.stacks;
  std::map<std::string_view, std::vector<int64_t>> sums;
  for (const auto& [name, calls] : functions) sums[name].resize(stacks.sample_types.size());
  const auto sums_of = [&](std::string_view name) {
    const auto found = sums.size() == 1 ? sums.begin() : sums.find(name);
    return found == sums.end() ? nullptr : &found->second;
  };
  std::vector<std::vector<int64_t>*> by_name;
  for (const std::string& name : table.names()) by_name.push_back(sums_of(name));

  std::vector<uint32_t> stack;
  for (const profile::Sample& sample : stacks.samples) {
    const profile::Label* label = find_label(stacks.label_sets[sample.label_set], "function");
    std::vector<std::vector<int64_t>*> owners = {sums_of(label != nullptr ? label->text : "")};
    table.names_of(sample, stack);
    for (const uint32_t name : stack) {
      if (std::ranges::find(owners, by_name[name]) == owners.end()) owners.push_back(by_name[name]);
    }
    std::erase(owners, nullptr);
    for (std::vector<int64_t>* owner : owners)
      std::ranges::transform(*owner, sample.values, owner->begin(), std::plus());
  }
  return sums;
}

std::vector<ComparedMeasure> compare_measures(const Comparison& comparison,
                                              std::span<const char* const> names,
                                              const std::vector<const CallStats*>& by_run) {
  std::vector<ComparedMeasure> compared;
  for (const char* name : names) {
    const CallMeasure* measure = find_call_measure(name);
    Runs runs = comparison.measure([&](size_t run) { return measure->value(by_run[run]); });
    if (runs.base.empty() && runs.changed.empty()) continue;
    const bool can_judge = comparison.is_repeated() && !runs.base.empty() && !runs.changed.empty();
    const bool is_noise = can_judge && differ_by_chance(runs);
    compared.push_back({measure, std::move(runs), is_noise});
  }
  return compared;
}

SampledValue sampled_value(const Comparison& comparison, const std::vector<int64_t>& sums) {
  return {.runs = comparison.measure(
              [&](size_t run) { return static_cast<double>(sums[comparison.type_of(run)]); }),
          .variance = sums[Comparison::kVariance]};
}

// Sorts by `rank`, which is computed once for each row.
template <class Row, class Rank>
std::vector<Row> first_rows(std::vector<Row> all, size_t rows, Rank rank) {
  std::multimap<decltype(rank(all.front())), Row*> ranked;
  for (Row& row : all) ranked.emplace(rank(row), &row);
  std::vector<Row> first;
  for (const auto& [place, row] : ranked) {
    if (rows == 0 || first.size() < rows) first.push_back(std::move(*row));
  }
  return first;
}

}  // namespace

const CallMeasure* find_call_measure(std::string_view name) {
  const auto* found = std::ranges::find(kCallMeasures, name, &CallMeasure::name);
  return found == std::end(kCallMeasures) ? nullptr : found;
}

CallsByRun calls_by_run(const Comparison& comparison) {
  CallsByRun functions;
  for (size_t run = 0; run < comparison.calls.size(); ++run) {
    for (const CallStats& stats : comparison.calls[run])
      functions.try_emplace(stats.function, comparison.calls.size()).first->second[run] = &stats;
  }
  return functions;
}

SampledValue total_of_runs(const Comparison& comparison) {
  const auto total_in = [&](size_t run) {
    return static_cast<double>(total_of(comparison.stacks, comparison.type_of(run)));
  };
  return {.runs = comparison.measure(total_in),
          .variance = total_of(comparison.stacks, Comparison::kVariance)};
}

std::map<std::string, SampledValue> values_by_scope(const Comparison& comparison) {
  std::map<std::string, SampledValue> values;
  for (const auto& [scope, sum] : sums_by_value(comparison.stacks, "scope", {}))
    values[scope.value] = sampled_value(comparison, sum);
  return values;
}

std::vector<FunctionValues> function_values(const Comparison& comparison, const profile::FrameTable& table) {
  std::vector<std::vector<Total>> by_type;
  by_type.reserve(comparison.stacks.sample_types.size());
  for (size_t type = 0; type < comparison.stacks.sample_types.size(); ++type)
    by_type.push_back(function_totals(comparison.stacks, table, type));
  std::vector<FunctionValues> functions;
  for (uint32_t name = 0; name < table.names().size(); ++name) {
    if (!by_type[Comparison::kBase][name].has_samples && !by_type[Comparison::kNew][name].has_samples)
      continue;
    const auto value_of = [&](int64_t Total::* part) {
      const auto part_in = [&](size_t run) {
        return static_cast<double>(by_type[comparison.type_of(run)][name].*part);
      };
      return SampledValue{.runs = comparison.measure(part_in),
                          .variance = by_type[Comparison::kVariance][name].*part};
    };
    functions.push_back({.name = name, .total = value_of(&Total::total), .self = value_of(&Total::self)});
  }
  return functions;
}

std::vector<FunctionValues> most_changed_functions(const Comparison& comparison,
                                                   const profile::FrameTable& table, size_t rows) {
  const auto beyond_noise = [&](const SampledValue& value) {
    return is_within_noise(comparison, value.runs, value.variance) ? 0 : std::abs(change_of(value.runs));
  };
  std::vector<bool> is_system(table.names().size());
  for (const profile::Frame& frame : table.frames())
    is_system[frame.name] = frame.origin == profile::Origin::System;
  return first_rows(function_values(comparison, table), rows, [&](const FunctionValues& function) {
    return std::tuple(-beyond_noise(function.self), -std::abs(change_of(function.self.runs)),
                      static_cast<bool>(is_system[function.name]), -std::abs(change_of(function.total.runs)),
                      -median_of(function.total.runs.changed),
                      std::string_view(table.names()[function.name]));
  });
}

std::vector<ComparedCalls> compared_functions(const Comparison& comparison, size_t rows) {
  constexpr const char* kNames[] = {"calls", "work", "p50", "p99", "allocs", "alloc_bytes"};
  const CallsByRun functions = calls_by_run(comparison);
  std::vector<ComparedCalls> all;
  for (const auto& [function, by_run] : functions)
    all.push_back({{std::string(function), ""}, compare_measures(comparison, kNames, by_run)});
  return first_rows(std::move(all), rows, [&](const ComparedCalls& row) {
    double most_ns = 0;
    for (const CallStats* stats : functions.at(row.name.function))
      most_ns = std::max(most_ns, time_in(stats).value_or(0));
    return -most_ns;
  });
}

std::vector<ComparedCalls> compared_values(const Comparison& comparison, const std::string& key,
                                           size_t rows) {
  constexpr const char* kNames[] = {"calls", "work", "time", "p50", "p99"};
  std::map<FunctionAndValue, std::map<size_t, CallStats>> counted;  // by run
  std::set<std::string> functions;
  for (size_t run = 0; run < comparison.calls.size(); ++run) {
    for (const CallStats& stats : comparison.calls[run]) {
      const auto values = stats.by_label.find(key);
      if (values == stats.by_label.end()) continue;
      functions.insert(stats.function);
      for (const auto& [value, group] : values->second)
        counted[{stats.function, value}][run] = {.function = stats.function,
                                                 .calls = group.calls,
                                                 .kept = group.kept,
                                                 .timing = group.timing,
                                                 .work = group.work};
    }
  }
  auto sampled = sums_by_value(comparison.stacks, key, {functions.begin(), functions.end()});
  for (const auto& [name, runs] : counted) sampled.try_emplace(name, comparison.stacks.sample_types.size());
  std::vector<ComparedCalls> all;
  for (const auto& [name, sums] : sampled) {
    all.push_back({name, {}, sampled_value(comparison, sums)});
    if (name.function.empty()) continue;
    std::vector<const CallStats*> by_run(comparison.calls.size());
    for (const auto& [run, stats] : counted[name]) by_run[run] = &stats;
    all.back().measures = compare_measures(comparison, kNames, by_run);
  }
  return first_rows(std::move(all), rows, [](const ComparedCalls& row) {
    const bool is_timed = row.measures.size() > 1;
    return std::pair(is_timed ? -std::abs(change_of(row.measures[1].runs)) : 0,
                     -std::abs(change_of(row.sampled.runs)));
  });
}

std::map<std::string_view, Runs> values_per_call(const Comparison& comparison,
                                                 const profile::FrameTable& table) {
  const CallsByRun functions = calls_by_run(comparison);
  std::map<std::string_view, Runs> values;
  for (const auto& function : sums_of_annotated(comparison, table, functions)) {
    values[function.first] = comparison.measure([&](size_t run) -> Value {
      const CallStats* stats = functions.at(function.first)[run];
      if (stats == nullptr || stats->calls == 0) return std::nullopt;
      return static_cast<double>(function.second[comparison.type_of(run)]) /
             static_cast<double>(stats->calls);
    });
  }
  return values;
}

}  // namespace nexus::report
