#include <charconv>
#include <cmath>
#include <memory>

#include "base/replace_file.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "cli/rows.h"
#include "profile/read_file.h"
#include "report/diff_table.h"
#include "report/flame_page.h"
#include "report/write_file.h"

namespace nexus::cli {
namespace {

using report::Comparison;

struct DiffArguments {
  std::string base;
  std::string changed;
  std::optional<std::string> output;
  std::optional<std::string> fail_above;
  std::optional<std::string> rows;
  std::string type;
};

std::optional<double> parse_percent(std::string text) {
  if (text.ends_with('%')) text.pop_back();
  double percent = 0;
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, percent);
  if (result.ec != std::errc() || result.ptr != end || !std::isfinite(percent) || percent < 0)
    return std::nullopt;
  return percent;
}

absl::StatusOr<Comparison> read_both(const DiffArguments& arguments) {
  std::vector<std::string> notes;
  absl::StatusOr<profile::Profile> base = read_input(arguments.base, arguments.type, notes);
  if (!base.ok()) return base.status();
  absl::StatusOr<profile::Profile> changed = read_input(arguments.changed, arguments.type, notes);
  if (!changed.ok()) return changed.status();
  absl::StatusOr<Comparison> comparison = report::compare(*std::move(base), *std::move(changed));
  if (!comparison.ok()) return profile::about_file(arguments.changed, comparison.status());
  for (const std::string& line : notes) note(line);
  return comparison;
}

int check_growth(const Comparison& comparison, double percent, const std::string& as_typed) {
  const int64_t base = total_of(comparison.stacks, Comparison::kBase);
  const int64_t changed = total_of(comparison.stacks, Comparison::kNew);
  // A threshold such as 0.3 has no exact double, and growth by just that much must pass.
  constexpr double kRounding = 1e-15;
  const double allowed = percent * std::abs(static_cast<double>(base)) * (1 + kRounding);
  if (100 * static_cast<double>(changed - base) <= allowed) return 0;
  const std::string change = report::format_change(static_cast<double>(base), static_cast<double>(changed));
  note("the total grew by more than " + as_typed + (as_typed.ends_with('%') ? ": " : "%: ") + change);
  return kExitFailedCheck;
}

int run_diff(const DiffArguments& arguments) {
  const std::string threshold = arguments.fail_above.value_or("0");
  const std::optional<double> percent = parse_percent(threshold);
  if (!percent) return fail("--fail-above: expected a percentage such as 5%, not '" + threshold + "'");
  const absl::StatusOr<size_t> rows = parse_rows(arguments.rows, 20);
  if (!rows.ok()) return fail_with(rows.status());
  if (arguments.output && report::format_of(*arguments.output) != report::Format::Html) {
    return fail(*arguments.output + ": a differential flame graph ends in .html");
  }

  const absl::StatusOr<Comparison> comparison = read_both(arguments);
  if (!comparison.ok()) return fail_with(comparison.status());
  if (arguments.output) {
    const std::string page = report::diff_page(*comparison, arguments.base + " → " + arguments.changed);
    if (const absl::Status written = base::replace_file(*arguments.output, page); !written.ok())
      return fail_with(written);
  }
  if (const int status = print(report::diff_table(*comparison, *rows)); status != 0) return status;
  return arguments.fail_above ? check_growth(*comparison, *percent, threshold) : 0;
}

}  // namespace

Command diff_command() {
  const auto arguments = std::make_shared<DiffArguments>();
  return {
      .name = "diff",
      .summary = "Compare two profiles in a Markdown table",
      .examples =
          "  nexus diff before.pb after.pb -o diff.html\n"
          "  nexus diff main.pb branch.pb --fail-above 5%",
      .options = {{"BASE", "FILE", "The profile before the change", &arguments->base, true},
                  {"NEW", "FILE", "The profile after it", &arguments->changed, true},
                  {"-o,--output", "OUT.html", "Also write a differential flame graph", &arguments->output},
                  {"--fail-above", "PERCENT", "Exit 1 if the total grew by more than this",
                   &arguments->fail_above},
                  rows_option(arguments->rows, "20"),
                  type_option(arguments->type)},
      .run = [arguments] { return run_diff(*arguments); }};
}

}  // namespace nexus::cli
