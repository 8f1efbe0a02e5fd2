// What one or more samples add to a row of a recording: their values, and when their time was spent.
#pragma once

#include "collector/samples/call.h"
#include "collector/samples/values.h"
#include "profile/times.h"

namespace nexus::collector {

struct Amount {
  Values values{};
  profile::Spans spans{};  // by the clock of the samples

  // Damaged memory can give any time, and sums of the weights must not overflow.
  static Amount of(const Values& values, Span span) {
    const auto bounded = [](uint64_t ns, uint64_t most) { return static_cast<int64_t>(std::min(ns, most)); };
    const int64_t start_ns = bounded(span.from_ns, profile::kLatestTimeNs);
    const int64_t end_ns = std::max(start_ns, bounded(span.until_ns, profile::kLatestTimeNs));
    if (values[kTime] == 0) return {values};
    return {values, {{start_ns, end_ns, bounded(values[kTime], uint64_t{1} << 44)}}};
  }

  // An amount may wait for as long as a call or a lock's hold lasts, so its spans merge in pairs once they are many.
  void add(const Amount& more) {
    constexpr size_t kMostSpans = 4096;
    add_values(values, more.values);
    add_spans(spans, more.spans);
    if (spans.size() <= kMostSpans) return;
    for (size_t index = 0; index < spans.size(); ++index)
      spans[index / 2] = index % 2 == 0 ? spans[index] : hull_of(spans[index / 2], spans[index]);
    spans.resize((spans.size() + 1) / 2);
  }
};

}  // namespace nexus::collector
