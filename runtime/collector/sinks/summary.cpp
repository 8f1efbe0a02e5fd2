#include "collector/sinks/summary.h"

#include <absl/strings/str_cat.h>

#include "base/text.h"
#include "base/units.h"
#include "collector/log.h"

namespace nexus::collector {
namespace {

std::string duration(uint64_t ns) {
  base::Text<32> text;
  base::append_duration(text, ns);
  return std::string(text.view());
}

std::string why_no_samples(const profile::Profile& profile, uint64_t total_ns, bool is_timed, uint64_t kept,
                           bool filters) {
  if (filters && kept == 0) return "no call reached slower_than";
  constexpr uint64_t kNoticeable = 10'000'000;
  if (profile.period_type.type == "cpu" && (!is_timed || total_ns >= kNoticeable)) {
    return "the calls used too little CPU time to meet a sample; clock=wall shows waiting";
  }
  return "the calls were too short to meet a sample; repeat them or raise hz";
}

}  // namespace

std::string summarise(const std::string& path, const profile::Profile& profile,
                      const std::vector<std::string>& notes) {
  uint64_t calls = 0;
  uint64_t total_ns = 0;
  uint64_t kept = 0;
  bool is_timed = false;
  bool filters = false;
  for (const profile::CallStats& stats : profile.calls) {
    calls += stats.calls;
    total_ns += stats.timing ? stats.timing->total_ns : 0;
    kept += stats.kept.value_or(0);
    is_timed |= stats.timing.has_value();
    filters |= stats.kept.has_value();
  }
  std::string line = absl::StrCat(path, ": ", counted(calls, "call"));
  if (is_timed) absl::StrAppend(&line, " in ", duration(total_ns));
  if (filters) absl::StrAppend(&line, ", ", kept, " kept");
  absl::StrAppend(&line, ", ", counted(static_cast<uint64_t>(profile::total_of(profile, 0)), "sample"));
  if (!profile.samples.empty()) {
    absl::StrAppend(&line, " (", duration(static_cast<uint64_t>(profile::total_of(profile, 1))), " of ",
                    profile.period_type.type == "cpu" ? "CPU" : "wall", " time)");
  } else if (notes.empty()) {
    absl::StrAppend(&line, "; ", why_no_samples(profile, total_ns, is_timed, kept, filters));
  }
  for (const std::string& note : notes) absl::StrAppend(&line, "; ", note);
  return line;
}

}  // namespace nexus::collector
