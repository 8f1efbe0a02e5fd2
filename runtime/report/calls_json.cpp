#include "report/calls_json.h"

#include "base/strings.h"

namespace nexus::report {
namespace {

void write_slow_call(llvm::json::OStream& json, const profile::SlowCall& call) {
  json.object([&] {
    json.attribute("start_ns", call.start_ns);
    json.attribute("duration_ns", call.duration_ns);
    json.attribute("tid", call.tid);
    json.attribute("thread", base::printable(call.thread));
  });
}

void write_timing(llvm::json::OStream& json, const profile::Timing& timing, bool with_histogram) {
  json.attribute("total_ns", timing.total_ns);
  json.attribute("min_ns", timing.min_ns);
  if (const auto ranks = percentiles_of(timing)) {
    json.attribute("p50_ns", ranks->p50_ns);
    json.attribute("p90_ns", ranks->p90_ns);
    json.attribute("p99_ns", ranks->p99_ns);
  }
  json.attribute("max_ns", timing.max_ns);
  json.attributeArray("slowest", [&] {
    for (const profile::SlowCall& call : timing.slowest) write_slow_call(json, call);
  });
  if (!with_histogram) return;
  json.attributeArray("histogram", [&] {
    for (const auto& [ns, count] : timing.histogram.counts()) json.value({ns, count});
  });
}

}  // namespace

void write_calls(llvm::json::OStream& json, const profile::CallStats& stats, bool with_histogram) {
  json.object([&] {
    json.attribute("function", base::printable(stats.function));
    json.attribute("calls", stats.calls);
    if (stats.kept) json.attribute("kept", *stats.kept);
    if (stats.allocations) {
      json.attribute("allocs", stats.allocations->count);
      json.attribute("alloc_bytes", stats.allocations->bytes);
    }
    if (stats.timing) write_timing(json, *stats.timing, with_histogram);
  });
}

}  // namespace nexus::report
