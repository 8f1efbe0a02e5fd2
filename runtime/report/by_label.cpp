#include "report/by_label.h"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <set>
#include <tuple>

#include "base/strings.h"
#include "options/spelling.h"
#include "profile/frame_table.h"
#include "profile/label_names.h"
#include "profile/outer_labels.h"

namespace nexus::report {

std::vector<std::string> functions_with_key(std::span<const profile::CallStats> calls,
                                            const std::string& key) {
  std::set<std::string> functions;
  for (const profile::CallStats& stats : calls) {
    if (stats.by_label.contains(key)) functions.insert(stats.function);
  }
  return {functions.begin(), functions.end()};
}

std::map<FunctionAndValue, std::vector<int64_t>> sums_by_value(const profile::Profile& profile,
                                                               const std::string& key,
                                                               const std::vector<std::string>& functions) {
  std::map<FunctionAndValue, std::vector<int64_t>> sums;
  const profile::FrameTable table(profile);
  std::vector<uint32_t> stack;
  // Its label `function` names the innermost profiled call, and its stack has the others.
  const auto was_taken_in = [&](const profile::Sample& sample) -> const std::string* {
    const profile::Label* innermost = find_label(profile.label_sets[sample.label_set], "function");
    auto found = innermost != nullptr ? std::ranges::find(functions, innermost->text) : functions.end();
    table.names_of(sample, stack);
    for (size_t depth = stack.size(); found == functions.end() && depth-- > 0;)
      found = std::ranges::find(functions, table.names()[stack[depth]]);
    return found != functions.end() ? &*found : nullptr;
  };
  const std::string no_function;
  const std::string* only = functions.empty() ? &no_function : &functions.front();
  std::map<std::string, const std::string*> by_outer_key;
  for (const std::string& function : functions) by_outer_key[profile::outer_key(key, function)] = &function;
  for (const profile::Sample& sample : profile.samples) {
    std::map<const std::string*, const profile::Label*> values;  // by function
    const std::vector<profile::Label>& labels = profile.label_sets[sample.label_set];
    if (const profile::Label* label = find_label(labels, key))
      values[functions.size() <= 1 ? only : was_taken_in(sample)] = label;
    for (const profile::Label& label : labels) {
      if (const auto outer = by_outer_key.find(label.key); outer != by_outer_key.end())
        values[outer->second] = &label;
    }
    values.erase(nullptr);
    for (const auto& [function, label] : values) {
      std::vector<int64_t>& sum =
          sums[{*function, label->number ? std::to_string(*label->number) : label->text}];
      sum.resize(sample.values.size());
      std::ranges::transform(sum, sample.values, sum.begin(), std::plus());
    }
  }
  return sums;
}

absl::Status check_key(const profile::Profile& profile, std::span<const profile::CallStats> calls,
                       const std::string& key) {
  std::set<std::string_view> keys;
  for (const profile::CallStats& stats : calls) {
    for (const auto& [name, values] : stats.by_label) keys.insert(name);
  }
  for (const std::vector<profile::Label>& labels : profile.label_sets) {
    for (const profile::Label& label : labels) keys.insert(label.key);
  }
  // A profile lacks the label `loop` when no event loop was held up, which is an answer and not a mistake.
  if (keys.contains(key) || key == profile::kLoopLabel) return absl::OkStatus();
  base::Message choices;
  if (!keys.empty()) options::append_choices(choices, key, std::vector(keys.begin(), keys.end()));
  return absl::NotFoundError(base::printable("--by: nothing has the label '" + key + "'" + choices.c_str()));
}

std::vector<ValueRow> value_rows(const profile::Profile& profile, const std::string& key) {
  std::map<FunctionAndValue, ValueRow> found;
  for (const auto& [name, sums] : sums_by_value(profile, key, functions_with_key(profile.calls, key)))
    found[name].sampled = sums[profile.default_type];
  for (const profile::CallStats& stats : profile.calls) {
    const auto values = stats.by_label.find(key);
    if (values == stats.by_label.end()) continue;
    for (const auto& [value, group] : values->second) found[{stats.function, value}].calls = &group;
  }
  std::vector<ValueRow> rows;
  rows.reserve(found.size());
  for (const auto& [name, row] : found) rows.push_back({name, row.calls, row.sampled});
  // Whoever asks for a type of memory wants the values in the order of that.
  const bool is_time = profile.sample_types[profile.default_type].unit == "nanoseconds";
  std::ranges::sort(rows, std::less(), [&](const ValueRow& row) {
    const bool is_timed = is_time && row.calls != nullptr && row.calls->timing;
    return std::tuple(~(is_timed ? row.calls->timing->total_ns : 0), -std::abs(row.sampled),
                      ~(row.calls != nullptr ? row.calls->calls : 0), std::string_view(row.name.function),
                      std::string_view(row.name.value));
  });
  return rows;
}

std::string shown_value(const std::string& value) { return value.empty() ? "\"\"" : base::printable(value); }

}  // namespace nexus::report
