#include "report/summary.h"

#include <absl/strings/str_format.h>

#include <span>

#include "base/strings.h"
#include "profile/flaws.h"
#include "profile/memory_types.h"
#include "profile/time_range.h"
#include "report/short_name.h"
#include "report/units.h"
#include "report/whole.h"

namespace nexus::report {

int64_t samples_taken(const profile::Profile& profile, size_t count_type) {
  const int64_t count = total_of(profile, count_type);
  if (!profile.sampling || profile.sample_types[profile.default_type].type != "cpu") return count;
  const double taken = static_cast<double>(total_of(profile, profile.default_type)) / 1e9 *
                       static_cast<double>(profile.sampling->rate_hz);
  return taken >= 1 && taken < 0.8 * static_cast<double>(count) ? static_cast<int64_t>(taken) : count;
}

std::string describe_total(const profile::Profile& profile) {
  const profile::ValueType& type = profile.sample_types[profile.default_type];
  std::string text =
      format_value(total_of(profile, profile.default_type), type.unit) + " " + short_name(type.type);
  const std::optional<size_t> count = count_type_of_default(profile);
  if (count && *count != profile.default_type) {
    text += ", " + format_value(samples_taken(profile, *count), "count") + " samples";
  }
  if (const auto& sampling = profile.sampling) {
    if (sampling->rate_hz != 0 && count == sample_count_type(profile))
      text += " at " + format_count(sampling->rate_hz) + " Hz";
    if (sampling->lost != 0) text += ", " + format_count(sampling->lost) + " lost";
  }
  return text;
}

std::string describe_memory(const profile::Profile& profile) {
  std::string text;
  for (const auto& [name, words] :
       {std::pair("alloc_space", " allocated"), {"peak_space", " at the peak"}, {"inuse_space", " in use"}}) {
    const std::optional<size_t> type = profile::find_type(profile, name);
    if (!type) continue;
    text += (text.empty() ? "" : ", ") +
            format_value(total_of(profile, *type), profile.sample_types[*type].unit) + words;
  }
  return text;
}

std::string describe_uncounted(const std::optional<profile::Uncounted>& uncounted) {
  constexpr size_t kMostFiles = 3;
  if (!uncounted) return "";
  std::string files;
  for (const auto& [file, share] :
       std::span(uncounted->files).first(std::min(uncounted->files.size(), kMostFiles)))
    absl::StrAppendFormat(&files, "%s%s %.1f%%", files.empty() ? " (" : ", ", short_name(file), 100 * share);
  return absl::StrFormat("%.1f%% of the CPU time%s", 100 * uncounted->share,
                         files.empty() ? "" : files + ")");
}

std::string describe_flaws(const profile::Profile& profile, size_t type) {
  // In the order of profile::Flaw.
  constexpr const char* kMeanings[] = {"time that no sample saw", "samples that were dropped",
                                       "stacks that lack their callers", "code without a symbol"};
  const profile::Flaws flaws = flaws_of(profile, type);
  std::string text;
  for (const profile::Flaw flaw : flaws.notable()) {
    absl::StrAppendFormat(&text, "%s%.1f%% %s (%s)", text.empty() ? "" : ", ", 100 * flaws.share(flaw),
                          std::string(name_of(flaw)), kMeanings[static_cast<size_t>(flaw)]);
  }
  for (const std::string& comment : profile.other_comments) {
    if (comment.starts_with(profile::kLacks)) text += (text.empty() ? "" : "; ") + base::printable(comment);
  }
  return text;
}

std::string describe_range(const profile::Profile& profile) {
  if (!profile.timeline || !profile.timeline->range) return "";
  const profile::Interval range = *profile.timeline->range;
  std::string text = absl::StrFormat("%.3fs to %.3fs (%s)", static_cast<double>(range.start_ns) / 1e9,
                                     static_cast<double>(range.end_ns) / 1e9,
                                     format_duration(static_cast<uint64_t>(range.duration_ns())));
  for (const auto& [function, rank, call] : profile.timeline->calls_in_range) {
    if (interval_of(call) != profile.timeline->covered) continue;
    const char* ending = rank == 2 ? "nd" : rank == 3 ? "rd" : "th";
    return text + ", the " + (rank == 1 ? "" : std::to_string(rank) + ending + " ") + "slowest call of " +
           short_name(function) + (call.thread.empty() ? "" : ", on " + base::printable(call.thread));
  }
  return text;
}

std::string describe_difference(const profile::Profile& profile) {
  const Whole whole = whole_of(profile);
  if (whole.negative == 0) return "";
  const std::string& unit = profile.sample_types[profile.default_type].unit;
  return absl::StrFormat("+%s and -%s; shares are of %s, %s", format_value(whole.positive, unit),
                         format_value(whole.negative, unit), format_value(whole.value(), unit),
                         whole.base != 0 ? "the base's total" : "the two together");
}

std::vector<std::pair<std::string, int64_t>> split_by_scope(const profile::Profile& profile) {
  std::vector<std::pair<std::string, int64_t>> scopes = {{"inside", 0}, {"carried", 0}, {"other", 0}};
  for (const profile::Sample& sample : profile.samples) {
    const profile::Label* scope = find_label(profile.label_sets[sample.label_set], "scope");
    for (auto& [name, value] : scopes) {
      if (scope != nullptr && scope->text == name) value += sample.values[profile.default_type];
    }
  }
  std::erase_if(scopes, [](const auto& scope) { return scope.first != "inside" && scope.second == 0; });
  if (scopes.size() == 1) scopes.clear();
  return scopes;
}

std::string describe_scopes(const profile::Profile& profile) {
  const std::string& unit = profile.sample_types[profile.default_type].unit;
  const int64_t whole = whole_of(profile).value();
  std::string text;
  for (const auto& [name, value] : split_by_scope(profile)) {
    absl::StrAppendFormat(&text, "%s%s %s (%s)", text.empty() ? "" : ", ", name, format_value(value, unit),
                          format_share(value, whole));
  }
  return text;
}

std::string summary_lines(const profile::Profile& profile) {
  const auto line = [](const char* heading, const std::string& text, const char* advice = "") {
    return text.empty() ? "" : heading + text + advice + "\n";
  };
  return line("Total: ", describe_total(profile)) + line("Range: ", describe_range(profile)) +
         line("Memory: ", describe_memory(profile)) + line("Difference: ", describe_difference(profile)) +
         line("Uncounted: ", describe_uncounted(profile::uncounted_of(profile))) +
         line("Flaws: ", describe_flaws(profile, profile.default_type)) +
         line("By scope: ", describe_scopes(profile), "; --label scope=inside leaves out the other threads");
}

}  // namespace nexus::report
