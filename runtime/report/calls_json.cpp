#include "report/calls_json.h"

#include <absl/strings/str_format.h>

#include "base/strings.h"
#include "profile/growth.h"

namespace nexus::report {
namespace {

void write_slow_call(llvm::json::OStream& json, const profile::SlowCall& call) {
  json.object([&] {
    json.attribute("start_ns", call.start_ns);
    json.attribute("duration_ns", call.duration_ns);
    write_thread_and_inputs(json, call);
  });
}

void write_times(llvm::json::OStream& json, const profile::Timing& timing) {
  json.attribute("total_ns", timing.total_ns);
  json.attribute("min_ns", timing.min_ns);
  if (const auto ranks = percentiles_of(timing)) {
    json.attribute("p50_ns", ranks->p50_ns);
    json.attribute("p90_ns", ranks->p90_ns);
    json.attribute("p99_ns", ranks->p99_ns);
  }
  json.attribute("max_ns", timing.max_ns);
}

void write_timing(llvm::json::OStream& json, const profile::Timing& timing, bool with_histogram) {
  write_times(json, timing);
  json.attributeArray("slowest", [&] {
    for (const profile::SlowCall& call : timing.slowest) write_slow_call(json, call);
  });
  if (!with_histogram) return;
  json.attributeArray("histogram", [&] {
    for (const auto& [ns, count] : timing.histogram.counts()) json.value({ns, count});
  });
}

void write_groups(llvm::json::OStream& json, const profile::CallStats& stats) {
  const auto write_row = [&](const char* name, const llvm::json::Value& value,
                             const profile::CallGroup& group) {
    json.object([&] {
      json.attribute(name, value);
      write_group(json, group);
    });
  };
  json.attributeObject("by", [&] {
    for (const auto& label : stats.by_label) {
      json.attributeArray(base::printable(label.first), [&] {
        for (const auto& [value, group] : label.second) write_row("value", base::printable(value), group);
      });
    }
  });
  json.attributeArray("sizes", [&] {
    for (const auto& [size, group] : stats.by_size) write_row("size", size, group);
  });
}

}  // namespace

void write_thread_and_inputs(llvm::json::OStream& json, const profile::SlowCall& call) {
  json.attribute("tid", call.tid);
  json.attribute("thread", base::printable(call.thread));
  json.attributeObject("labels", [&] {
    for (const auto& [key, value] : call.labels) json.attribute(base::printable(key), base::printable(value));
  });
  if (call.size) json.attribute("size", *call.size);
  if (call.work) json.attribute("work", *call.work);
}

void write_group(llvm::json::OStream& json, const profile::CallGroup& group) {
  json.attribute("calls", group.calls);
  if (group.kept) json.attribute("kept", *group.kept);
  if (group.work) json.attribute("work", *group.work);
  if (group.timing) write_times(json, *group.timing);
}

void write_calls(llvm::json::OStream& json, const profile::CallStats& stats, bool with_details) {
  json.object([&] {
    json.attribute("function", base::printable(stats.function));
    json.attribute("calls", stats.calls);
    if (stats.kept) json.attribute("kept", *stats.kept);
    if (stats.work) json.attribute("work", *stats.work);
    if (stats.allocations) {
      json.attribute("allocs", stats.allocations->count);
      json.attribute("alloc_bytes", stats.allocations->bytes);
    }
    if (stats.timing) write_timing(json, *stats.timing, with_details);
    if (const std::optional<double> exponent = growth_of(stats)) {
      json.attributeBegin("growth");
      json.rawValue(absl::StrFormat("%.3f", *exponent));
      json.attributeEnd();
    }
    if (with_details && !(stats.by_label.empty() && stats.by_size.empty())) write_groups(json, stats);
  });
}

}  // namespace nexus::report
