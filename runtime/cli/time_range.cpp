#include "cli/time_range.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <algorithm>

#include "base/strings.h"
#include "cli/label_keys.h"
#include "options/values.h"
#include "profile/flaws.h"
#include "profile/time_range.h"
#include "profile/work.h"
#include "report/filter_calls.h"
#include "report/globs.h"
#include "report/units.h"

namespace nexus::cli {
namespace {

absl::Status parse_edge(const char* option, const std::optional<std::string>& text, int64_t& ns,
                        TimeRange& range) {
  if (!text) return absl::OkStatus();
  options::Duration duration{};
  if (base::Message error; !options::parse(*text, duration, error))
    return absl::InvalidArgumentError(absl::StrCat(option, ": ", std::string(error.view())));
  ns = static_cast<int64_t>(duration.ns);
  absl::StrAppend(&range.text, range.text.empty() ? "" : " ", option, " ", *text);
  return absl::OkStatus();
}

absl::StatusOr<TimeRange> parse_during(const std::string& text) {
  size_t rank = 0;
  if (!absl::SimpleAtoi(text, &rank) || rank == 0) {
    return absl::InvalidArgumentError(
        "--during: expected the rank of a slow call, such as 1 for the slowest, not '" +
        base::cut_to(text, 60) + "'");
  }
  return TimeRange{.from_start = {}, .call = rank, .filter = {}, .text = absl::StrCat("--during ", rank)};
}

absl::StatusOr<profile::RankedCall> call_for(const TimeRange& range, const profile::Profile& profile) {
  std::vector<profile::RankedCall> calls = slowest_calls(profile);
  const size_t listed = calls.size();
  // The filter itself gives these notes later.
  std::vector<std::string> notes;
  const report::Filter filter = with_meant_keys(range.filter, profile, notes);
  const auto functions = filter.labels.find("function");
  std::erase_if(calls, [&](const profile::RankedCall& call) {
    const auto matches = [&](const std::string& glob) { return report::name_matches(glob, call.function); };
    return !has_labels(filter, call.call) ||
           (functions != filter.labels.end() && std::ranges::none_of(functions->second, matches));
  });
  // Each function keeps its own ten, so further down the list of all there may be gaps.
  const size_t known = std::min(calls.size(), profile::kSlowestCalls);
  const size_t rank = range.call.value_or(1);
  if (rank <= known) return calls[rank - 1];
  const char* which = calls.size() < listed ? " for that --label" : "";
  if (known == 0) return absl::NotFoundError(range.text + ": it lists no slow calls" + which);
  return absl::NotFoundError(
      absl::StrCat(range.text, ": it lists only ", known, known == 1 ? " slow call" : " slow calls", which));
}

absl::StatusOr<profile::Interval> interval_for(const TimeRange& range, const profile::Profile& profile) {
  if (range.from_start) {
    const auto at = [&](int64_t ns) {
      return std::min(std::clamp<int64_t>(profile.time_ns, 0, profile::kLatestTimeNs) + ns,
                      profile::kLatestTimeNs);
    };
    return profile::Interval{range.from_start->start_ns == 0 ? 0 : at(range.from_start->start_ns),
                             at(range.from_start->end_ns)};
  }
  const absl::StatusOr<profile::RankedCall> ranked = call_for(range, profile);
  if (!ranked.ok()) return ranked.status();
  return interval_of(ranked->call);
}

// The calls that reach slower_than are the slowest ones.
bool was_kept(const profile::RankedCall& call, const profile::Profile& profile) {
  const auto stats = std::ranges::find(profile.calls, call.function, &profile::CallStats::function);
  return stats == profile.calls.end() || static_cast<uint64_t>(call.rank) <= stats->kept.value_or(UINT64_MAX);
}

}  // namespace

absl::StatusOr<TimeRange> parse_range(const RangeArguments& arguments) {
  TimeRange range;
  if (!arguments.from && !arguments.to) return arguments.during ? parse_during(*arguments.during) : range;
  if (arguments.during)
    return absl::InvalidArgumentError("--during is a range itself, and cannot go with --from or --to");
  profile::Interval& edges = range.from_start.emplace(profile::Interval{0, profile::kLatestTimeNs});
  absl::Status status = parse_edge("--from", arguments.from, edges.start_ns, range);
  status.Update(parse_edge("--to", arguments.to, edges.end_ns, range));
  if (!status.ok()) return status;
  if (edges.end_ns < edges.start_ns) return absl::InvalidArgumentError(range.text + " ends before it starts");
  return range;
}

absl::StatusOr<profile::Interval> interval_in_trace(const TimeRange& range, const profile::Profile& whole,
                                                    const profile::TraceOrigins& origins) {
  if (range.is_whole()) return profile::TracePart().range;
  const absl::StatusOr<profile::Interval> interval = interval_for(range, whole);
  if (!interval.ok()) return interval.status();
  const int64_t origin_ns =
      std::min(range.from_start ? origins.first_event_ns : origins.of_slow_calls_ns, profile::kLatestTimeNs);
  return profile::Interval{interval->start_ns + origin_ns, interval->end_ns + origin_ns};
}

absl::Status check_has_times(const profile::Profile& profile, const std::string& use) {
  if (!profile.timeline) {
    return absl::InvalidArgumentError("its samples have no times, which " + use +
                                      " needs; Nexus records them unless timeline=off");
  }
  if (has_times(profile, profile.default_type)) return absl::OkStatus();
  return absl::InvalidArgumentError(profile.sample_types[profile.default_type].type +
                                    " has no times, which " + use + " needs; only samples of time have them");
}

absl::Status apply_range(const TimeRange& range, profile::Profile& profile, std::vector<std::string>& notes) {
  if (range.is_whole()) return absl::OkStatus();
  if (absl::Status status = check_has_times(profile); !status.ok()) return status;
  const absl::StatusOr<profile::Interval> interval = interval_for(range, profile);
  if (!interval.ok()) return interval.status();
  const auto say = [&](std::string line) {
    if (std::ranges::find(notes, line) == notes.end()) notes.push_back(std::move(line));
  };
  if (const auto call = call_for(range, profile); range.call && call.ok() && !was_kept(*call, profile)) {
    say(absl::StrCat(range.text, ": that call of ", base::cut_to(call->function, 200),
                     " was faster than its slower_than, so its samples were not kept"));
  }
  for (size_t type = 0; type < profile.sample_types.size(); ++type) {
    const bool is_work = profile.sample_types[type] == profile::work_type();
    if (!has_times(profile, type))
      say(absl::StrCat(is_work ? "work" : "memory", " has no times, and is left out of a range"));
  }
  const profile::RangeBlur blur = keep_range(profile, *interval);
  if (blur.share > profile::kNotableFlawShare) {
    say(absl::StrFormat("%.0f%% of %s is an estimate, from samples that were merged into slices of about %s",
                        100 * blur.share, range.text,
                        report::format_duration(static_cast<uint64_t>(blur.typical_ns))));
  }
  return absl::OkStatus();
}

}  // namespace nexus::cli
