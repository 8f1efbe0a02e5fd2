#include "report/call_tables.h"

#include <absl/strings/str_format.h>

#include "base/strings.h"
#include "profile/growth.h"
#include "profile/time_range.h"
#include "profile/work.h"
#include "report/by_label.h"
#include "report/hottest.h"
#include "report/short_name.h"
#include "report/table.h"
#include "report/units.h"
#include "report/whole.h"

namespace nexus::report {

using profile::CallStats;
using profile::Profile;

namespace {

std::vector<std::string> duration_cells(const std::optional<profile::Timing>& timing) {
  std::vector<std::string> cells(6, "-");
  if (!timing) return cells;
  cells[0] = format_duration(timing->total_ns);
  cells[1] = format_duration(timing->min_ns);
  cells[5] = format_duration(timing->max_ns);
  if (const auto ranks = percentiles_of(*timing)) {
    cells[2] = format_duration(ranks->p50_ns);
    cells[3] = format_duration(ranks->p90_ns);
    cells[4] = format_duration(ranks->p99_ns);
  }
  return cells;
}

std::vector<std::string> allocation_cells(const CallStats& stats) {
  if (!stats.allocations || stats.calls == 0) return {"-", "-"};
  const uint64_t count = stats.allocations->count;
  const double each = static_cast<double>(count) / static_cast<double>(stats.calls);
  // A rare allocation must not pass for none.
  const bool is_whole = count % stats.calls == 0 || each >= 100;
  const uint64_t bytes = std::min<uint64_t>(stats.allocations->bytes / stats.calls, INT64_MAX);
  return {is_whole ? format_count(count / stats.calls) : absl::StrFormat("%.3g", each),
          format_value(static_cast<int64_t>(bytes), "bytes")};
}

std::string work_cell(const std::optional<uint64_t>& work) { return work ? format_count(*work) : ""; }

std::string growth_lines(const std::vector<const CallStats*>& rows, const TopOptions& options) {
  std::string text;
  for (const CallStats* stats : rows) {
    if (const std::optional<double> exponent = growth_of(*stats)) {
      const auto [least, greatest] = fitted_sizes(*stats);
      absl::StrAppendFormat(
          &text, "%s grows as size^%.1f%s, for sizes from %s to %s\n", shown_name(stats->function, options),
          *exponent, grows_by_work(*stats) ? " in work" : "", format_count(least), format_count(greatest));
    }
  }
  return text.empty() ? "" : "\n" + text;
}

std::string labels_cell(const profile::SlowCall& call) {
  std::string text;
  for (const auto& [key, value] : call.labels)
    text += (text.empty() ? "" : "  ") + base::printable(key) + "=" + shown_value(value);
  return text;
}

std::string sampled_values_table(const Profile& profile, const std::string& key,
                                 const std::vector<ValueRow>& rows, const TopOptions& options) {
  const std::string& unit = profile.sample_types[profile.default_type].unit;
  const int64_t whole = whole_of(profile).value();
  Table table = {{"total", "share", base::printable(key)}};
  for (const ValueRow& row : rows)
    table.push_back(
        {format_value(row.sampled, unit), format_share(row.sampled, whole), shown_value(row.name.value)});
  return to_plain_text(table, options.colour);
}

std::string counted_values_table(const Profile& profile, const std::string& key,
                                 const std::vector<ValueRow>& rows, const TopOptions& options) {
  const profile::ValueType& type = profile.sample_types[profile.default_type];
  const bool any_kept =
      std::ranges::any_of(rows, [](const ValueRow& row) { return row.calls && row.calls->kept; });
  const bool any_work =
      std::ranges::any_of(rows, [](const ValueRow& row) { return row.calls && row.calls->work; });
  // The samples of work would only repeat the exact column.
  const bool shows_samples = !any_work || type != profile::work_type();
  Table table = {{"calls", any_kept ? "kept" : "", "time", "min", "p50", "p90", "p99", "max",
                  any_work ? "work" : "", shows_samples ? short_name(type.type) : "", "function",
                  base::printable(key)}};
  for (const ValueRow& row : rows) {
    const profile::CallGroup none;
    const profile::CallGroup& group = row.calls != nullptr ? *row.calls : none;
    auto& cells = table.emplace_back(1, format_count(group.calls));
    cells.push_back(any_kept ? format_count(group.kept.value_or(group.calls)) : "");
    std::ranges::move(duration_cells(group.timing), std::back_inserter(cells));
    cells.insert(cells.end(),
                 {work_cell(group.work), shows_samples ? format_value(row.sampled, type.unit) : "",
                  shown_name(row.name.function, options), shown_value(row.name.value)});
  }
  return to_plain_text(table, options.colour, 2);
}

std::string unlabelled_lines(const Profile& profile, const std::string& key, const TopOptions& options) {
  std::string text;
  for (const CallStats& stats : profile.calls) {
    const auto values = stats.by_label.find(key);
    if (values == stats.by_label.end()) continue;
    uint64_t rest = stats.calls;
    for (const auto& [value, group] : values->second) rest -= std::min(rest, group.calls);
    if (rest == 0) continue;
    text += format_count(rest) + (rest == 1 ? " call of " : " calls of ") +
            shown_name(stats.function, options) + (rest == 1 ? " has" : " have") + " no such label\n";
  }
  return text;
}

}  // namespace

std::string shown_name(const std::string& name, const TopOptions& options) {
  return options.full_names ? base::printable(name) : short_name(name);
}

std::string more_line(size_t left_out) {
  return left_out == 0 ? "" : "… and " + format_count(left_out) + " more\n";
}

std::string calls_table(const Profile& profile, const TopOptions& options) {
  if (profile.calls.empty()) return "";
  std::vector<const CallStats*> rows;
  bool any_kept = false;
  bool any_allocations = false;
  bool any_work = false;
  for (const CallStats& stats : profile.calls) {
    rows.push_back(&stats);
    any_kept |= stats.kept.has_value();
    any_allocations |= stats.allocations.has_value();
    any_work |= stats.work.has_value();
  }
  const auto weight = [](const CallStats* stats) {
    return std::pair(stats->timing ? stats->timing->total_ns : 0, stats->calls);
  };
  const size_t left_out = keep_first(rows, options.rows, [&](const CallStats* a, const CallStats* b) {
    return weight(a) != weight(b) ? weight(a) > weight(b) : a->function < b->function;
  });

  Table table = {{"calls", "time", "min", "p50", "p90", "p99", "max", "function"}};
  if (any_kept) table[0].insert(table[0].begin() + 1, "kept");
  if (any_allocations) table[0].insert(table[0].end() - 1, {"allocs/call", "bytes/call"});
  if (any_work) table[0].insert(table[0].end() - 1, "work");
  for (const CallStats* stats : rows) {
    auto& row = table.emplace_back(1, format_count(stats->calls));
    if (any_kept) row.push_back(format_count(stats->kept.value_or(stats->calls)));
    for (std::string& cell : duration_cells(stats->timing)) row.push_back(std::move(cell));
    if (any_allocations) std::ranges::move(allocation_cells(*stats), std::back_inserter(row));
    if (any_work) row.push_back(work_cell(stats->work));
    row.push_back(shown_name(stats->function, options));
  }
  return "\n" + to_plain_text(table, options.colour) + more_line(left_out) + growth_lines(rows, options);
}

std::string slowest_table(const Profile& profile, const TopOptions& options) {
  std::vector<profile::RankedCall> calls = slowest_calls(profile);
  if (calls.empty()) return "";
  calls.resize(std::min(calls.size(), profile::kSlowestCalls));
  const int64_t zero_ns = profile.time_ns;
  Table table = {{"slowest", "start", "", "", "function", "thread", ""}};
  for (const auto& [function, rank, call] : calls) {
    if (call.size) table[0][2] = "size";
    if (call.work) table[0][3] = "work";
    if (!call.labels.empty()) table[0][6] = "labels";
    table.push_back(
        {format_duration(call.duration_ns),
         format_duration(call.start_ns > zero_ns
                             ? static_cast<uint64_t>(call.start_ns) - static_cast<uint64_t>(zero_ns)
                             : 0),
         call.size ? format_count(*call.size) : "", work_cell(call.work), shown_name(function, options),
         call.thread.empty() ? std::to_string(call.tid) : base::printable(call.thread), labels_cell(call)});
  }
  return "\n" + to_plain_text(table, options.colour, 3);
}

std::string values_table(const Profile& profile, const std::string& key, const TopOptions& options) {
  std::vector<ValueRow> rows = value_rows(profile, key);
  if (rows.empty()) return "";
  const size_t left_out = options.rows != 0 && rows.size() > options.rows ? rows.size() - options.rows : 0;
  rows.resize(rows.size() - left_out);
  const auto make_table = rows.front().name.function.empty() ? sampled_values_table : counted_values_table;
  return "\n" + make_table(profile, key, rows, options) + more_line(left_out) +
         unlabelled_lines(profile, key, options);
}

}  // namespace nexus::report
