#include "report/measures.h"

#include <algorithm>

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

constexpr CallMeasure kCallMeasures[] = {
    {"calls", "count", calls_in},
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
  std::map<std::string, std::vector<int64_t>> sums;
  const profile::Profile& stacks = comparison.stacks;
  for (const profile::Sample& sample : stacks.samples) {
    const profile::Label* scope = find_label(stacks.label_sets[sample.label_set], "scope");
    if (scope == nullptr) continue;
    std::vector<int64_t>& sum = sums.try_emplace(scope->text, sample.values.size()).first->second;
    std::ranges::transform(sum, sample.values, sum.begin(), std::plus());
  }
  std::map<std::string, SampledValue> values;
  for (const auto& scope : sums) {
    const auto sum_in = [&](size_t run) {
      return static_cast<double>(scope.second[comparison.type_of(run)]);
    };
    values[scope.first] = {.runs = comparison.measure(sum_in),
                           .variance = scope.second[Comparison::kVariance]};
  }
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
