#include <absl/strings/str_cat.h>

#include <map>
#include <memory>

#include "base/replace_file.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "cli/label_keys.h"
#include "cli/rows.h"
#include "cli/selection.h"
#include "profile/memory_types.h"
#include "profile/read_file.h"
#include "report/by_label.h"
#include "report/diff_table.h"
#include "report/flame_page.h"
#include "report/gate.h"
#include "report/work_coverage.h"
#include "report/write_file.h"

namespace nexus::cli {
namespace {

using report::Comparison;

struct DiffArguments {
  std::optional<std::string> base;
  std::optional<std::string> changed;
  std::vector<std::string> base_runs;
  std::vector<std::string> new_runs;
  std::optional<std::string> output;
  std::vector<std::string> fail_above;
  std::optional<std::string> rows;
  std::optional<std::string> by;
  bool mine = false;
  bool json = false;
  Selection selection;
};

struct Sides {
  std::vector<std::string> base;
  std::vector<std::string> changed;
};

absl::StatusOr<Sides> sides_of(const DiffArguments& arguments) {
  const bool has_lists = !arguments.base_runs.empty() || !arguments.new_runs.empty();
  if (!has_lists && arguments.base && arguments.changed)
    return Sides{{*arguments.base}, {*arguments.changed}};
  if (arguments.base || arguments.base_runs.empty() || arguments.new_runs.empty()) {
    return absl::InvalidArgumentError(
        "expected BASE and NEW, or else --base FILE... and --new FILE...; see 'nexus diff --help'");
  }
  if (std::max(arguments.base_runs.size(), arguments.new_runs.size()) > report::kMostRuns)
    return absl::InvalidArgumentError(absl::StrCat("the limit is ", report::kMostRuns, " runs on each side"));
  return Sides{arguments.base_runs, arguments.new_runs};
}

std::string describe_side(const std::vector<std::string>& paths) {
  return paths.size() == 1 ? paths[0] : absl::StrCat(paths[0], " and ", paths.size() - 1, " more");
}

bool has_limit_on(const std::vector<report::Gate>& gates, std::string_view measure) {
  return std::ranges::count(gates, measure, &report::Gate::measure) != 0;
}

// A check of work needs one run a side, and the times of so few runs say nothing.
bool shows_times(const std::vector<report::Gate>& gates) {
  const auto is_timed = [&](std::string_view measure) { return has_limit_on(gates, measure); };
  constexpr std::string_view kTimes[] = {"total", "per_call", "mean", "p50", "p90", "p99"};
  return !has_limit_on(gates, profile::kWork) || std::ranges::any_of(kTimes, is_timed);
}

// Readies a run for a limit on work. The tables then show work too, unless another type is asked for or limited.
absl::Status choose_work(profile::Profile& run, const Selection& selection,
                         const std::vector<report::Gate>& gates) {
  const std::optional<size_t> type = profile::find_type(run, profile::kWork);
  if (!type)
    return absl::NotFoundError(
        "it has no work for --fail-above work; build with nexus flags --count or nexus run --count");
  if (std::ranges::none_of(run.calls,
                           [](const profile::CallStats& stats) { return stats.work.value_or(0) != 0; }))
    return absl::NotFoundError(
        "it has no work for --fail-above work, since no counted code ran in its functions");
  if (selection.type.empty() && !has_limit_on(gates, "total") && !has_limit_on(gates, "per_call"))
    run.default_type = *type;
  return absl::OkStatus();
}

// `widest` keeps the largest gap of all runs.
absl::Status check_coverage(const profile::Profile& run, const std::string& path,
                            const std::vector<report::Gate>& gates, report::CoverageGap& widest) {
  for (const report::Gate& gate : gates) {
    if (gate.measure != profile::kWork) continue;
    const absl::StatusOr<std::optional<report::CoverageGap>> checked =
        report::check_work_coverage(run, gate.glob);
    if (!checked.ok()) return checked.status();
    if (const std::optional<report::CoverageGap>& gap = *checked; gap && gap->share > widest.share)
      widest = {.share = gap->share, .message = path + ": " + gap->message};
  }
  return absl::OkStatus();
}

absl::StatusOr<Comparison> read_sides(const Sides& sides, const DiffArguments& arguments,
                                      const std::vector<report::Gate>& gates,
                                      std::vector<std::string>& notes) {
  const absl::StatusOr<TimeRange> range = range_of(arguments.selection);
  if (!range.ok()) return range.status();
  std::vector<std::string> paths = sides.base;
  paths.insert(paths.end(), sides.changed.begin(), sides.changed.end());
  std::vector<profile::Profile> runs;
  std::map<std::string, size_t> runs_without_match;
  report::CoverageGap gap;
  for (const std::string& path : paths) {
    absl::StatusOr<profile::Profile> run = read_input(path, arguments.selection.type, *range, notes);
    if (!run.ok()) return run.status();
    if (!range->is_whole() && run->samples.empty()) ++runs_without_match[range->text];
    absl::Status ready = has_limit_on(gates, profile::kWork) ? choose_work(*run, arguments.selection, gates)
                                                             : absl::OkStatus();
    if (ready.ok()) ready = check_coverage(*run, path, gates, gap);
    if (!ready.ok()) return profile::about_file(path, ready);
    runs.push_back(*std::move(run));
    if (const absl::Status status = report::check_comparable(runs[0], runs.back()); !status.ok())
      return profile::about_file(path, status);
    for (const std::string& part :
         apply_filter(with_meant_keys(range->filter, runs.back(), notes), runs.back()))
      ++runs_without_match[part];
  }
  for (const auto& [part, count] : runs_without_match) {
    if (count < runs.size()) continue;
    // A check of no samples would always pass.
    if (!arguments.fail_above.empty() && !part.starts_with("--hide"))
      return absl::NotFoundError(part + " matches nothing");
    notes.push_back(part + " matches nothing");
  }
  if (!gap.message.empty()) notes.push_back(gap.message);
  return report::compare(std::move(runs), sides.base.size());
}

absl::StatusOr<std::vector<report::Gate>> parse_gates(const std::vector<std::string>& texts) {
  std::vector<report::Gate> gates;
  for (const std::string& text : texts) {
    absl::StatusOr<report::Gate> gate = report::parse_gate(text);
    if (!gate.ok()) return profile::about_file("--fail-above", gate.status());
    gates.push_back(*std::move(gate));
  }
  return gates;
}

absl::StatusOr<std::vector<report::Excess>> check_gates(const std::vector<report::Gate>& gates,
                                                        const Comparison& comparison) {
  std::vector<report::Excess> all;
  for (const report::Gate& gate : gates) {
    const absl::StatusOr<std::vector<report::Excess>> excesses = check_gate(gate, comparison);
    if (!excesses.ok()) return profile::about_file("--fail-above", excesses.status());
    all.insert(all.end(), excesses->begin(), excesses->end());
  }
  return all;
}

absl::Status settle_key(const Comparison& comparison, std::optional<std::string>& key,
                        std::vector<std::string>& notes) {
  if (!key) return absl::OkStatus();
  std::vector<profile::CallStats> calls;
  for (const std::vector<profile::CallStats>& run : comparison.calls)
    calls.insert(calls.end(), run.begin(), run.end());
  key = meant_key(*key, comparison.stacks, calls, notes);
  return report::check_key(comparison.stacks, calls, *key);
}

int tell_of(const std::vector<report::Excess>& excesses) {
  int status = 0;
  for (const report::Excess& excess : excesses) {
    note(excess.message + (excess.is_noise ? ", but that is within noise" : ""));
    if (!excess.is_noise) status = kExitFailedCheck;
  }
  return status;
}

int run_diff(const DiffArguments& arguments) {
  const absl::StatusOr<Sides> sides = sides_of(arguments);
  if (!sides.ok()) return fail_with(sides.status());
  const absl::StatusOr<std::vector<report::Gate>> gates = parse_gates(arguments.fail_above);
  if (!gates.ok()) return fail_with(gates.status());
  const RangeArguments& range = arguments.selection.range;
  const auto needs_calls = [](const report::Gate& gate) { return gate.measure != "total"; };
  if ((range.from || range.to || range.during) && std::ranges::any_of(*gates, needs_calls))
    return fail("--fail-above: a range has no counts of calls, so only its total can be checked");
  const absl::StatusOr<size_t> rows = parse_rows(arguments.rows, arguments.json ? 0 : 20);
  if (!rows.ok()) return fail_with(rows.status());
  if (arguments.output && report::format_of(*arguments.output) != report::Format::Html) {
    return fail(*arguments.output + ": a differential flame graph ends in .html");
  }

  // An error stands alone and writes nothing, so all that can be wrong with the inputs is found first.
  std::vector<std::string> notes;
  absl::StatusOr<Comparison> comparison = read_sides(*sides, arguments, *gates, notes);
  if (!comparison.ok()) return fail_with(comparison.status());
  const absl::StatusOr<std::vector<report::Excess>> excesses = check_gates(*gates, *comparison);
  if (!excesses.ok()) return fail_with(excesses.status());
  report::DiffOptions options{.rows = *rows, .by = arguments.by, .shows_times = shows_times(*gates)};
  if (const absl::Status known = settle_key(*comparison, options.by, notes); !known.ok())
    return fail_with(known);
  for (const std::string& line : notes) note(line);
  // The limits have been checked on the whole stacks, so one may name a function of the system's.
  if (arguments.mine) report::keep_own_code(comparison->stacks);

  if (arguments.output) {
    const std::string title = describe_side(sides->base) + " → " + describe_side(sides->changed);
    const absl::Status written =
        base::replace_file(*arguments.output, {report::diff_page(*comparison, title)});
    if (!written.ok()) return fail_with(written);
  }
  const int status =
      print(arguments.json ? diff_json(*comparison, options, *excesses) : diff_table(*comparison, options));
  if (status != 0) return status;
  return tell_of(*excesses);
}

}  // namespace

Command diff_command() {
  const auto arguments = std::make_shared<DiffArguments>();
  const Option fail_above{
      .names = "--fail-above",
      .value_name = "[MEASURE[@GLOB]=]PERCENT",
      .help =
          "Exit 1 if this grew by more: total (the default), work, per_call, calls, mean, p50, "
          "p90, p99, allocs or alloc_bytes",
      .target = &arguments->fail_above,
      .one_at_a_time = true};
  return {
      .name = "diff",
      .summary = "Compare two profiles, or repeated runs of two builds, in a Markdown table",
      .examples =
          "  nexus diff before.pb after.pb -o diff.html\n"
          "  nexus diff main.pb branch.pb --fail-above work=1%\n"
          "  nexus diff main.pb branch.pb --fail-above 5%\n"
          "  nexus diff main.pb branch.pb --mine --by request.path\n"
          "  nexus diff --base main/*.pb --new branch/*.pb --fail-above p50=10% --fail-above total@parse=20%",
      .options = with_selection(
          {{"BASE", "FILE", "The profile before the change", &arguments->base},
           {"NEW", "FILE", "The profile after it", &arguments->changed},
           {"--base", "FILE", "Instead of BASE: one profile for each run", &arguments->base_runs},
           {"--new", "FILE", "Instead of NEW: one profile for each run", &arguments->new_runs},
           {"-o,--output", "OUT.html", "Also write a differential flame graph", &arguments->output},
           fail_above,
           rows_option(arguments->rows, "20, or all with --json"),
           mine_option(arguments->mine),
           {"--by", "KEY", "Also compare the calls and the time of each value of a label", &arguments->by},
           {"--json", "", "Print JSON: every function, whole names, exact values", &arguments->json}},
          arguments->selection),
      .run = [arguments] { return run_diff(*arguments); }};
}

}  // namespace nexus::cli
