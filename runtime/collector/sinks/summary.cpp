#include "collector/sinks/summary.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "base/units.h"
#include "collector/system/log.h"
#include "profile/flaws.h"
#include "profile/memory_types.h"
#include "profile/unnamed.h"
#include "report/short_name.h"
#include "report/summary.h"

namespace nexus::collector {
namespace {

std::string format(uint64_t value, std::string_view unit) {
  base::Text<32> text;
  base::append_amount<base::Decimals::ThreeCut>(text, value,
                                                unit == "bytes" ? base::kSizeUnits : base::kTimeUnits);
  return std::string(text.view());
}

std::string why_unnamed(const profile::Profile& profile, size_t type) {
  std::map<std::string, int64_t> by_file;
  for (const profile::Sample& sample : profile.samples) {
    if (sample.locations.empty()) continue;
    const profile::Location& leaf = profile.locations[sample.locations[0]];
    if (leaf.lines.empty() || profile::is_unnamed(profile.functions[leaf.lines[0].function].name))
      by_file[leaf.mapping ? profile.mappings[*leaf.mapping].file : ""] += sample.values[type];
  }
  const auto largest = std::ranges::max_element(by_file, {}, [](const auto& entry) { return entry.second; });
  if (largest == by_file.end() || largest->first.empty())
    return "it is generated code; let its generator write /tmp/perf-PID.map";
  return largest->first + " has no symbols for it; install its debug package, or do not strip it";
}

std::string explain(profile::Flaw flaw, const profile::Profile& profile, size_t type,
                    const Remarks& remarks) {
  switch (flaw) {
    case profile::Flaw::Unsampled:
      return remarks.why_unsampled;
    case profile::Flaw::Lost:
      return "the collector fell behind; lower hz, or leave it a free core";
    case profile::Flaw::Incomplete:
      return !remarks.why_incomplete.empty() ? remarks.why_incomplete
                                             : "some code has neither unwind tables nor frame pointers; "
                                               "build it with -fno-omit-frame-pointer";
    case profile::Flaw::Unnamed:
      break;
  }
  return why_unnamed(profile, type);
}

// One function's calls can lie within another's, so their times are never added up.
std::string times_of(const std::vector<profile::CallStats>& calls) {
  constexpr size_t kMostNamed = 3;
  std::multimap<uint64_t, const profile::CallStats*, std::greater<>> by_time;
  for (const profile::CallStats& stats : calls) {
    if (stats.timing) by_time.emplace(stats.timing->total_ns, &stats);
  }
  if (by_time.empty()) return "";
  if (calls.size() == 1) return " in " + format(by_time.begin()->first, "nanoseconds");
  std::vector<std::string> parts;
  for (const auto& [ns, stats] : by_time) {
    if (parts.size() == kMostNamed) break;
    parts.push_back(absl::StrCat(format(ns, "nanoseconds"), " in ", report::short_name(stats->function)));
  }
  if (calls.size() > parts.size()) parts.push_back(counted(calls.size() - parts.size(), "more function"));
  return absl::StrCat(" (", absl::StrJoin(parts, ", "), ")");
}

// A caller's wait and the work that it carried to another thread are both in the total, so their parts are told.
std::string sampled_time(const profile::Profile& profile) {
  const profile::ValueType& type = profile.sample_types[profile.default_type];
  const auto amount = [&](int64_t value) { return format(static_cast<uint64_t>(value), type.unit); };
  std::string text = absl::StrCat(amount(profile::total_of(profile, profile.default_type)), " of ",
                                  type.type == "cpu" ? "CPU" : type.type, " time");
  const auto scopes = report::split_by_scope(profile);
  if (std::ranges::none_of(scopes, [](const auto& scope) { return scope.first == "carried"; })) return text;
  for (const auto& [name, value] : scopes)
    absl::StrAppend(&text, name == "inside" ? ": " : ", ", amount(value), " ", name);
  return text;
}

std::string why_no_samples(const profile::Profile& profile, uint64_t longest_ns, bool is_timed, uint64_t kept,
                           bool filters) {
  if (filters && kept == 0) return "no call reached slower_than";
  constexpr uint64_t kNoticeable = 10'000'000;
  if (profile.period_type.type == "cpu" && (!is_timed || longest_ns >= kNoticeable)) {
    return "the calls used too little CPU time to meet a sample; clock=wall shows waiting";
  }
  return "the calls were too short to meet a sample; repeat them or raise hz";
}

}  // namespace

std::vector<std::string> notes_on(const profile::Profile& profile, const Remarks& remarks) {
  std::vector<std::string> notes = remarks.notes;
  const auto note_flaws = [&](size_t type, const char* whole, const Remarks& causes) {
    const profile::Flaws flaws = profile::flaws_of(profile, type);
    for (const profile::Flaw flaw : flaws.notable()) {
      std::string cause = ": " + explain(flaw, profile, type, causes);
      if (std::ranges::any_of(notes, [&](const std::string& note) { return note.ends_with(cause); }))
        cause = ", for the same reason";
      notes.push_back(absl::StrFormat("%.1f%%%s is %s%s", 100 * flaws.share(flaw), whole,
                                      std::string(profile::name_of(flaw)), cause));
    }
  };
  note_flaws(profile.default_type, "", remarks);
  if (const std::optional<size_t> bytes = profile::find_type(profile, "alloc_space"))
    note_flaws(*bytes, " of the memory", {});
  return notes;
}

std::string summarise(const std::string& path, const profile::Profile& profile, const Remarks& remarks) {
  std::vector<std::string> notes = notes_on(profile, remarks);
  const auto total = static_cast<double>(profile::total_of(profile, profile.default_type));
  // With slower_than, the other threads are there only because the user asked for them.
  const bool was_asked =
      std::ranges::any_of(profile.calls, [](const auto& stats) { return stats.kept.has_value(); });
  for (const auto& [scope, value] : report::split_by_scope(profile)) {
    if (const double share = static_cast<double>(value) / total;
        scope == "other" && share > 0.25 && !was_asked)
      notes.insert(
          notes.begin() + std::ssize(remarks.notes),
          absl::StrFormat("%.0f%% is on other threads, which threads=caller leaves out", 100 * share));
  }
  uint64_t calls = 0;
  uint64_t longest_ns = 0;
  uint64_t kept = 0;
  bool is_timed = false;
  bool filters = false;
  for (const profile::CallStats& stats : profile.calls) {
    calls += stats.calls;
    longest_ns = std::max(longest_ns, stats.timing ? stats.timing->total_ns : 0);
    kept += stats.kept.value_or(0);
    is_timed |= stats.timing.has_value();
    filters |= stats.kept.has_value();
  }
  std::string line = absl::StrCat(path, ": ", counted(calls, "call"), times_of(profile.calls));
  if (filters) absl::StrAppend(&line, ", ", kept, " kept");
  absl::StrAppend(&line, ", ", counted(static_cast<uint64_t>(report::samples_taken(profile, 0)), "sample"));
  const std::string memory = report::describe_memory(profile);
  if (profile::total_of(profile, profile.default_type) != 0) {
    absl::StrAppend(&line, " (", sampled_time(profile), ")");
  } else if (notes.empty() && memory.empty()) {
    absl::StrAppend(&line, "; ", why_no_samples(profile, longest_ns, is_timed, kept, filters));
  }
  if (!memory.empty()) absl::StrAppend(&line, "; ", memory);
  if (profile.calls.size() == 1 && profile.calls[0].work)
    absl::StrAppend(&line, "; work=", profile.calls[0].work.value_or(0));
  for (const std::string& note : notes) absl::StrAppend(&line, "; ", note);
  return line;
}

}  // namespace nexus::collector
