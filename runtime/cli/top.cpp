#include "report/top.h"

#include <unistd.h>

#include <memory>

#include "cli/console.h"
#include "cli/inputs.h"
#include "cli/label_keys.h"
#include "cli/rows.h"
#include "cli/selection.h"
#include "profile/label_names.h"
#include "report/by_label.h"
#include "report/call_tables.h"

namespace nexus::cli {
namespace {

struct TopArguments {
  std::vector<std::string> inputs;
  Selection selection;
  std::optional<std::string> callers;
  std::optional<std::string> rows;
  bool json = false;
  report::TopOptions options;
};

int run_top(const TopArguments& arguments) {
  report::TopOptions options = arguments.options;
  const absl::StatusOr<size_t> rows = parse_rows(arguments.rows, arguments.json ? 0 : options.rows);
  if (!rows.ok()) return fail_with(rows.status());
  if (arguments.callers && options.lines)
    return fail("--callers shows functions, and cannot go with --lines");
  if (options.threads && (arguments.callers || options.lines))
    return fail("--threads shows threads, and cannot go with --callers or --lines");
  if ((options.by || options.slowest) && arguments.callers)
    return fail("--callers cannot go with --by or --slowest");
  if (options.by && options.lines) return fail("--by shows a label's values, and cannot go with --lines");
  options.rows = *rows;
  options.colour = use_colour(STDOUT_FILENO);

  const absl::StatusOr<profile::Profile> profile = read_selected(arguments.inputs, arguments.selection);
  if (!profile.ok()) return fail_with(profile.status());
  std::vector<std::string> notes;
  if (options.by) options.by = meant_key(*options.by, *profile, profile->calls, notes);
  for (const std::string& line : notes) note(line);
  if (const absl::Status known =
          options.by ? report::check_key(*profile, profile->calls, *options.by) : absl::OkStatus();
      !known.ok())
    return fail_with(known);
  if (options.by == profile::kLoopLabel && report::value_rows(*profile, *options.by).empty())
    note("--by loop: no coroutine waited for a busy thread");
  if (options.slowest && report::slowest_table(*profile, options).empty())
    note(arguments.selection.labels.empty() ? "--slowest: there are no timed calls"
                                            : "--slowest: none of the ten slowest calls has that --label; "
                                              "the time axis of `nexus flame` shows when the others came");
  if (!arguments.callers)
    return print(arguments.json ? report::top_json(*profile, options) : report::top_table(*profile, options));
  const absl::StatusOr<std::string> text =
      (arguments.json ? report::callers_json : report::callers_table)(*profile, *arguments.callers, options);
  return text.ok() ? print(*text) : fail_with(text.status());
}

}  // namespace

Command top_command() {
  const auto arguments = std::make_shared<TopArguments>();
  return {
      .name = "top",
      .summary = "Show the hottest functions, with calls and percentiles",
      .examples =
          "  nexus top parse.pb\n"
          "  nexus top --mine --lines parse.pb\n"
          "  nexus top --mine --callers malloc --label thread=worker parse.pb\n"
          "  nexus top --threads --during 1 slow.pb\n"
          "  nexus top --by request.path --slowest slow.pb\n"
          "  nexus top --total -n 50 rank*.pb\n"
          "  nexus top --json trace.log",
      .options = with_selection(
          {inputs_option(arguments->inputs),
           rows_option(arguments->rows, "20, or all with --json"),
           mine_option(arguments->options.mine),
           {"--lines", "", "Show source lines instead of functions", &arguments->options.lines},
           {"--callers", "GLOB", "Show who calls the matching functions, and whom they call",
            &arguments->callers},
           {"--threads", "", "Show how long the threads of each name ran, waited for a CPU and were blocked",
            &arguments->options.threads},
           {"--by", "KEY", "Show the calls and the time of each value of a label", &arguments->options.by},
           {"--slowest", "", "List the ten slowest calls, with their labels", &arguments->options.slowest},
           {"--total", "", "Sort by total time, callees included", &arguments->options.by_total},
           {"--full-names", "", "Keep all template arguments, and whole paths",
            &arguments->options.full_names},
           {"--json", "", "Print JSON: every function, whole names, exact values", &arguments->json}},
          arguments->selection),
      .run = [arguments] { return run_top(*arguments); }};
}

}  // namespace nexus::cli
