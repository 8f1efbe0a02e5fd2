#include "report/top.h"

#include <cstdlib>

#include "base/strings.h"
#include "base/text.h"
#include "report/call_tables.h"
#include "report/globs.h"
#include "report/hottest.h"
#include "report/short_name.h"
#include "report/summary.h"
#include "report/table.h"
#include "report/threads.h"
#include "report/units.h"
#include "report/wait_table.h"
#include "report/whole.h"

namespace nexus::report {
namespace {

using profile::Profile;

class HottestTables {
 public:
  HottestTables(const Profile& profile, const TopOptions& options, std::string_view glob = {})
      : options_(options),
        hottest_(profile, options, glob),
        unit_(profile.sample_types[profile.default_type].unit),
        whole_(whole_of(profile).value()) {}

  [[nodiscard]] const Hottest& hottest() const { return hottest_; }

  // An empty `place_heading` leaves out the column of files and lines.
  [[nodiscard]] std::string totals(const Ranking& ranking, const std::string& place_heading) const {
    if (ranking.rows.empty()) return "";
    const bool has_places = !place_heading.empty() && std::ranges::any_of(ranking.rows, &Total::file);
    Table table = {{"self", "self%", "total", "total%", "function", has_places ? place_heading : "", ""}};
    for (const Total& row : ranking.rows) {
      table.push_back({format_value(row.self, unit_), format_share(row.self, whole_),
                       format_value(row.total, unit_), format_share(row.total, whole_), name(row),
                       has_places ? place(row) : "", blocked(row)});
    }
    return "\n" + to_plain_text(table, options_.colour, 3) + more_line(ranking.left_out);
  }

  // Shares are of `whole`. `self` gets a row among the others unless it is 0.
  [[nodiscard]] std::string neighbours(const Ranking& ranking, const std::string& heading, int64_t whole,
                                       int64_t self) const {
    Table table = {{"total", "share", heading, ""}};
    for (const Total& row : ranking.rows)
      table.push_back(
          {format_value(row.total, unit_), format_share(row.total, whole), name(row), blocked(row)});
    if (self != 0) {
      const auto larger = std::ranges::count_if(
          ranking.rows, [&](const Total& row) { return std::abs(row.total) > std::abs(self); });
      table.insert(table.begin() + 1 + larger,
                   {format_value(self, unit_), format_share(self, whole), "(self)", ""});
    }
    if (table.size() == 1) table.push_back({"", "", "(none)", ""});
    return "\n" + to_plain_text(table, options_.colour, 2) + more_line(ranking.left_out);
  }

 private:
  [[nodiscard]] std::string name(const Total& row) const {
    return shown_name(hottest_.table().names()[row.name], options_);
  }

  [[nodiscard]] std::string place(const Total& row) const {
    const std::string& path = hottest_.table().files()[row.file];
    const std::string file = base::printable(options_.full_names ? path : base::file_name(path));
    return file.empty() || row.line == 0 ? file : file + ":" + std::to_string(row.line);
  }

  [[nodiscard]] std::string blocked(const Total& row) const {
    return row.blocked == 0 ? "" : "(" + format_value(row.blocked, unit_) + " blocked)";
  }

  const TopOptions& options_;
  Hottest hottest_;
  std::string unit_;
  int64_t whole_;
};

}  // namespace

std::string hottest_table(const Profile& profile, const TopOptions& options) {
  const HottestTables tables(profile, options);
  if (options.lines) return tables.totals(tables.hottest().lines(), "line");
  return tables.totals(tables.hottest().functions(), options.mine ? "hottest line" : "");
}

std::string top_table(const Profile& profile, const TopOptions& options) {
  std::string text = summary_lines(profile);
  // These options ask for their own tables, in place of the usual ones.
  if (options.threads || options.by) {
    if (options.threads) text += threads_table(profile, options);
    if (options.by) text += values_table(profile, *options.by, options);
    return options.slowest ? text + slowest_table(profile, options) : text;
  }
  text += calls_table(profile, options);
  const auto has_threshold = [](const profile::CallStats& stats) { return stats.kept.has_value(); };
  if (options.slowest || std::ranges::any_of(profile.calls, has_threshold))
    text += slowest_table(profile, options);
  return text + wait_table(profile, options) + hottest_table(profile, options);
}

absl::StatusOr<std::string> callers_table(const Profile& profile, std::string_view glob,
                                          const TopOptions& options) {
  const HottestTables tables(profile, options, glob);
  const Neighbours found = tables.hottest().neighbours();
  if (found.matching.rows.empty()) return no_function_matches(tables.hottest().table(), glob);
  return summary_lines(profile) + tables.totals(found.matching, "") +
         tables.neighbours(found.callers, "callers", found.whole.value(), 0) +
         tables.neighbours(found.callees, "callees", found.whole.value(), found.together.self);
}

}  // namespace nexus::report
