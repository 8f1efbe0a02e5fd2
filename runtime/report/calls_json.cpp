#include "report/calls_json.h"

#include "report/json.h"

namespace nexus::report {
namespace {

std::string slow_call_json(const profile::SlowCall& call) {
  JsonObject object;
  object.number("start_ns", call.start_ns).number("duration_ns", call.duration_ns);
  return object.number("tid", call.tid).text("thread", call.thread).finish();
}

std::string bucket_json(const std::pair<const uint64_t, uint64_t>& bucket) {
  return '[' + std::to_string(bucket.first) + ',' + std::to_string(bucket.second) + ']';
}

}  // namespace

std::string calls_json(const profile::CallStats& stats, bool with_histogram) {
  JsonObject object;
  object.text("function", stats.function).number("calls", stats.calls);
  if (stats.kept) object.number("kept", *stats.kept);
  if (const auto& timing = stats.timing) {
    object.number("total_ns", timing->total_ns).number("min_ns", timing->min_ns);
    if (const auto ranks = percentiles_of(*timing)) {
      object.number("p50_ns", ranks->p50_ns).number("p90_ns", ranks->p90_ns).number("p99_ns", ranks->p99_ns);
    }
    object.number("max_ns", timing->max_ns).json("slowest", json_array(timing->slowest, slow_call_json));
    if (with_histogram) object.json("histogram", json_array(timing->histogram.counts(), bucket_json));
  }
  return object.finish();
}

}  // namespace nexus::report
