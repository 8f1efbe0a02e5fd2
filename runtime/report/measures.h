// What a comparison can say of functions, run by run.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profile/frame_table.h"
#include "report/diff.h"

namespace nexus::report {

// A number that a run's call counts and times give.
struct CallMeasure {
  std::string_view name;
  std::string_view unit;
  // `stats` is null for a run in which the function was not called.
  std::optional<double> (*value)(const profile::CallStats* stats);
};
// Null unless the name is calls, mean, p50, p90, p99, allocs or alloc_bytes.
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

// The value of each annotated function's samples over its calls.
std::map<std::string_view, Runs> values_per_call(const Comparison& comparison,
                                                 const profile::FrameTable& table);

}  // namespace nexus::report
