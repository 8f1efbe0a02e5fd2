// What must hold for any profile that a reader accepts.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/strings.h"
#include "profile/coarsen.h"
#include "profile/folded_writer.h"
#include "profile/merger.h"
#include "profile/pprof_reader.h"
#include "profile/pprof_writer.h"
#include "profile/text_reader.h"
#include "profile/time_range.h"
#include "report/diff_table.h"
#include "report/filter.h"
#include "report/flame_page.h"
#include "report/flame_svg.h"
#include "report/listing.h"
#include "report/top.h"
#include "require.h"

template <class Reader>
absl::StatusOr<nexus::profile::Reading> read_in_two(std::string_view text, size_t split) {
  Reader reader;
  absl::Status status = reader.feed(text.substr(0, split));
  status.Update(reader.feed(text.substr(split)));
  if (!status.ok()) return status;
  return reader.finish();
}

inline void require_plain_lines(std::string text) {
  std::erase(text, '\n');
  require(nexus::base::printable(text) == text, "a report is UTF-8 without control characters");
}

inline void check_ranges(const nexus::profile::Profile& profile) {
  using namespace nexus::profile;
  if (!profile.timeline || !has_times(profile, profile.default_type)) return;
  const Interval covered = profile.timeline->covered;
  const int64_t edge_ns = covered.start_ns + (covered.duration_ns() / 3);
  int64_t total = 0;
  for (const Interval range : {Interval{0, edge_ns}, Interval{edge_ns, kLatestTimeNs + 1}}) {
    Profile part = profile;
    keep_range(part, range);
    total += total_of(part, part.default_type);
    require_plain_lines(nexus::report::top_table(part, {.threads = true}));
    require(parse_pprof(to_pprof(part)).ok(), "a range can be written and read");
  }
  require(total == total_of(profile, profile.default_type), "ranges add up to the whole");
  Profile coarse = profile;
  coarsen(coarse.samples, coarse.label_sets, slow_intervals(coarse.calls), 4);
  require(parse_pprof(to_pprof(coarse)).ok(), "merged spans can be written and read");
}

inline void check_every_report(const nexus::profile::Profile& profile) {
  using namespace nexus::profile;
  using namespace nexus::report;
  const int64_t total = total_of(profile, profile.default_type);
  const absl::StatusOr<Profile> again = parse_pprof(to_pprof(profile));
  require(again.ok(), "what is written can be read");
  require(again->locations == profile.locations && again->samples.size() == profile.samples.size() &&
              total_of(*again, profile.default_type) == total,
          "writing keeps the stacks and the total");

  Merger merger;
  require(merger.add(profile).ok(), "a profile can be merged");
  const int copies = merger.add(profile).ok() ? 2 : 1;
  require(total_of(std::move(merger).finish(), profile.default_type) == copies * total,
          "merging keeps totals");

  check_ranges(profile);
  require_plain_lines(to_folded(profile));
  require_plain_lines(top_table(profile, {}));
  require_plain_lines(top_json(profile, {}));
  require_plain_lines(top_table(profile, {.mine = true}));
  require_plain_lines(top_json(profile, {.mine = true, .lines = true, .threads = true}));
  require_plain_lines(top_table(profile, {.slowest = true, .by = "thread"}));
  require_plain_lines(top_json(profile, {.by = "thread"}));
  require_plain_lines(callers_table(profile, "*a*", {}).value_or(""));
  require_plain_lines(listing(profile, "*", {}).value_or(""));
  Profile filtered = profile;
  keep_own_code(filtered);
  apply_filter({.focus = {}, .hide = {"*a*"}, .labels = {}}, filtered);
  require(total_of(filtered, profile.default_type) == total, "folding and hiding frames keep the total");
  require_plain_lines(flame_svg(profile, "title"));
  const std::string page = flame_page(profile, "title", {.is_included = true});
  const size_t data = page.find("{\"title\"");
  require(page.find('<', data) == page.find("</script>\n<script>", data), "the page's data has no markup");
  for (const size_t runs : {2, 3}) {
    const absl::StatusOr<Comparison> comparison = compare(std::vector(runs, profile), 1);
    if (comparison.ok())
      require_plain_lines(diff_table(*comparison, {.rows = 0, .by = "thread"}) +
                          diff_json(*comparison, {}, {}));
  }
}

// Gives the profile, if there is one.
template <class Reader = nexus::profile::TextReader>
std::optional<nexus::profile::Profile> check_text(std::string_view text) {
  const auto whole = read_in_two<Reader>(text, 0);
  const auto parted = read_in_two<Reader>(text, text.size() / 2);
  require(whole.status() == parted.status(), "where the text is parted does not change the verdict");
  if (!whole.ok()) return std::nullopt;
  require(whole->profile == parted->profile && whole->skipped.count == parted->skipped.count,
          "where the text is parted does not change the profile");
  check_every_report(whole->profile);
  return whole->profile;
}
