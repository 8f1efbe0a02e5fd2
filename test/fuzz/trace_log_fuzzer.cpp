#include "every_report.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  // One event makes it a trace log, whatever follows.
  const auto profile =
      check_text("[1] [0.0] enter main\n" + std::string(reinterpret_cast<const char*>(data), size));
  if (!profile) return 0;
  for (const nexus::profile::Sample& sample : profile->samples) {
    require(sample.values[0] > 0 && !sample.locations.empty(), "each stack has a frame and some time");
  }
  for (const nexus::profile::CallStats& stats : profile->calls) {
    const auto ranks = stats.timing ? percentiles_of(*stats.timing) : std::nullopt;
    if (!stats.timing || !ranks) continue;
    require(stats.timing->min_ns <= ranks->p50_ns && ranks->p50_ns <= ranks->p99_ns &&
                ranks->p99_ns <= stats.timing->max_ns,
            "percentiles are in order");
  }
  return 0;
}
