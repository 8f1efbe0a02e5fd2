#include "report/top.h"

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "base/strings.h"
#include "report/calls_json.h"
#include "report/escape.h"
#include "report/function_totals.h"
#include "report/short_name.h"
#include "report/table.h"
#include "report/units.h"

namespace nexus::report {
namespace {

using profile::CallStats;
using profile::Profile;

// Returns how many rows it left out.
template <typename Row, typename Before>
size_t keep_first(std::vector<Row>& rows, size_t wanted, const Before& before) {
  const size_t kept = wanted == 0 ? rows.size() : std::min(wanted, rows.size());
  const size_t left_out = rows.size() - kept;
  std::partial_sort(rows.begin(), rows.begin() + static_cast<ptrdiff_t>(kept), rows.end(), before);
  rows.resize(kept);
  return left_out;
}

struct Hottest {
  Hottest(const Profile& profile, const TopOptions& options)
      : table(profile), rows(function_totals(profile, table, profile.default_type)) {
    std::erase_if(rows, [](const FunctionTotal& row) { return row.self == 0 && row.total == 0; });
    const auto rank = [&](const FunctionTotal& row) {
      return std::tuple(-std::abs(options.by_total ? row.total : row.self),
                        -std::abs(options.by_total ? row.self : row.total),
                        std::string_view(table.names()[row.name]));
    };
    left_out =
        keep_first(rows, options.rows, [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
  }

  profile::FrameTable table;
  std::vector<FunctionTotal> rows;
  size_t left_out = 0;
};

std::string shown_name(const std::string& name, const TopOptions& options) {
  return options.full_names ? base::printable(name) : short_name(name);
}

std::string more_line(size_t left_out) {
  return left_out == 0 ? "" : "… and " + format_count(left_out) + " more\n";
}

std::vector<std::string> duration_cells(const CallStats& stats) {
  std::vector<std::string> cells(6, "-");
  if (!stats.timing) return cells;
  cells[0] = format_duration(stats.timing->total_ns);
  cells[1] = format_duration(stats.timing->min_ns);
  cells[5] = format_duration(stats.timing->max_ns);
  if (const auto ranks = percentiles_of(*stats.timing)) {
    cells[2] = format_duration(ranks->p50_ns);
    cells[3] = format_duration(ranks->p90_ns);
    cells[4] = format_duration(ranks->p99_ns);
  }
  return cells;
}

std::string calls_table(const Profile& profile, const TopOptions& options) {
  std::vector<const CallStats*> rows;
  bool any_kept = false;
  for (const CallStats& stats : profile.calls) {
    rows.push_back(&stats);
    any_kept |= stats.kept.has_value();
  }
  const auto weight = [](const CallStats* stats) {
    return std::pair(stats->timing ? stats->timing->total_ns : 0, stats->calls);
  };
  const size_t left_out = keep_first(rows, options.rows, [&](const CallStats* a, const CallStats* b) {
    return weight(a) != weight(b) ? weight(a) > weight(b) : a->function < b->function;
  });

  Table table = {{"calls", "time", "min", "p50", "p90", "p99", "max", "function"}};
  if (any_kept) table[0].insert(table[0].begin() + 1, "kept");
  for (const CallStats* stats : rows) {
    auto& row = table.emplace_back(1, format_count(stats->calls));
    if (any_kept) row.push_back(format_count(stats->kept.value_or(stats->calls)));
    for (std::string& cell : duration_cells(*stats)) row.push_back(std::move(cell));
    row.push_back(shown_name(stats->function, options));
  }
  return to_plain_text(table, options.colour) + more_line(left_out);
}

}  // namespace

std::string describe_total(const Profile& profile) {
  const profile::ValueType& type = profile.sample_types[profile.default_type];
  std::string text =
      format_value(total_of(profile, profile.default_type), type.unit) + " " + short_name(type.type);
  if (const auto count = sample_count_type(profile); count && *count != profile.default_type) {
    text += ", " + format_value(total_of(profile, *count), "count") + " samples";
  }
  if (const auto& sampling = profile.sampling) {
    if (sampling->rate_hz != 0) text += " at " + format_count(sampling->rate_hz) + " Hz";
    if (sampling->lost != 0) text += ", " + format_count(sampling->lost) + " lost";
  }
  return text;
}

std::string top_table(const Profile& profile, const TopOptions& options) {
  std::string text = "Total: " + describe_total(profile) + "\n";
  if (!profile.calls.empty()) text += "\n" + calls_table(profile, options);

  const Hottest hottest(profile, options);
  if (hottest.rows.empty()) return text;
  const std::string& unit = profile.sample_types[profile.default_type].unit;
  const int64_t whole = total_of(profile, profile.default_type);
  Table table = {{"self", "self%", "total", "total%", "function"}};
  for (const FunctionTotal& row : hottest.rows) {
    table.push_back({format_value(row.self, unit), format_share(row.self, whole),
                     format_value(row.total, unit), format_share(row.total, whole),
                     shown_name(hottest.table.names()[row.name], options)});
  }
  return text + "\n" + to_plain_text(table, options.colour) + more_line(hottest.left_out);
}

std::string top_json(const Profile& profile, const TopOptions& options) {
  const profile::ValueType& type = profile.sample_types[profile.default_type];
  const Hottest hottest(profile, options);
  const auto write_members = [&](llvm::json::OStream& json) {
    json.attribute("type", base::printable(type.type));
    json.attribute("unit", base::printable(type.unit));
    json.attribute("total", total_of(profile, profile.default_type));
    if (const auto count = sample_count_type(profile)) json.attribute("samples", total_of(profile, *count));
    if (profile.sampling) {
      json.attribute("rate_hz", profile.sampling->rate_hz);
      json.attribute("lost", profile.sampling->lost);
    }
    json.attributeArray("calls", [&] {
      for (const CallStats& stats : profile.calls)
        put_on_own_line(json, [&](llvm::json::OStream& line) { write_calls(line, stats, false); });
    });
    json.attributeArray("functions", [&] {
      for (const FunctionTotal& row : hottest.rows) {
        const std::string name = base::printable(hottest.table.names()[row.name]);
        put_on_own_line(json, [&](llvm::json::OStream& line) {
          line.value(llvm::json::Object{{"name", name}, {"self", row.self}, {"total", row.total}});
        });
      }
    });
  };
  return json_text([&](llvm::json::OStream& json) { json.object([&] { write_members(json); }); }) + "\n";
}

}  // namespace nexus::report
