// What a comparison can say of functions, run by run.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profile/frame_table.h"
#include "report/by_label.h"
#include "report/diff.h"

namespace nexus::report {

// A number that a run's call counts and times give.
struct CallMeasure {
  std::string_view name;
  std::string_view unit;
  // `stats` is null for a run in which the function was not called.
  std::optional<double> (*value)(const profile::CallStats* stats);
};
// Null unless the name is calls, work, time, mean, p50, p90, p99, allocs or alloc_bytes.
const CallMeasure* find_call_measure(std::string_view name);

// Each annotated function with its calls by run.
using CallsByRun = std::map<std::string_view, std::vector<const profile::CallStats*>>;
CallsByRun calls_by_run(const Comparison& comparison);

struct SampledValue {
  Runs runs;
  int64_t variance = 0;
};
SampledValue total_of_runs(const Comparison& comparison);
// The total by the label `scope`.
std::map<std::string, SampledValue> values_by_scope(const Comparison& comparison);

struct FunctionValues {
  uint32_t name = 0;  // index into FrameTable::names
  SampledValue total;
  SampledValue self;
};
// Only functions that have samples are listed. `table` is that of the comparison's stacks.
std::vector<FunctionValues> function_values(const Comparison& comparison, const profile::FrameTable& table);

// The first `rows` (0: all) of them. A change in a function's own time comes first, since every caller above it shows
// the same change in its total. Among those callers, the user's own come before the system's.
std::vector<FunctionValues> most_changed_functions(const Comparison& comparison,
                                                   const profile::FrameTable& table, size_t rows);

// One measure of some calls, in each run that has it.
struct ComparedMeasure {
  const CallMeasure* measure;
  Runs runs;
  bool is_noise;  // only repeated runs can tell
};
// The calls of one function, or those with one value of a label.
struct ComparedCalls {
  FunctionAndValue name;
  std::vector<ComparedMeasure>
      measures;            // the count of calls comes first; none for a label that only samples have
  SampledValue sampled{};  // of a value
};
// The first `rows` (0: all) annotated functions, by their time.
std::vector<ComparedCalls> compared_functions(const Comparison& comparison, size_t rows);
// The first `rows` (0: all) values of a label, by how much their work, or else their time, has changed.
std::vector<ComparedCalls> compared_values(const Comparison& comparison, const std::string& key, size_t rows);

// The value of each annotated function's samples over its calls.
std::map<std::string_view, Runs> values_per_call(const Comparison& comparison,
                                                 const profile::FrameTable& table);

}  // namespace nexus::report
