#include <absl/strings/str_cat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <memory>

#include "base/units.h"
#include "cli/child.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/run_folder.h"
#include "cli/run_target.h"
#include "cli/selection.h"
#include "cli/stragglers.h"
#include "options/environment.h"
#include "options/settings.h"
#include "profile/memory_types.h"
#include "report/top.h"
#include "report/write_file.h"
#include "wire/header.h"

namespace nexus::cli {
namespace {

namespace fs = std::filesystem;

struct RunArguments {
  std::string output = "flamegraph.html";
  std::optional<std::string> delay;
  std::optional<std::string> duration;
  std::optional<std::string> hz;
  std::optional<std::string> threads;
  bool wall = false;
  bool locks = false;
  bool whole = false;
  bool memory = false;
  bool no_source = false;
  std::vector<std::string> words;
  std::vector<std::string> program_arguments;
};

// Paths in them are not valid.
options::Settings settings_in(const std::string& text) {
  const auto environment = std::make_unique<options::Environment>();
  // The program's own runtime warns of what is wrong in them.
  environment->read(text, [](std::string_view) {});
  options::Settings settings;
  environment->apply(settings);
  return settings;
}

absl::StatusOr<std::string> runtime_options(const RunArguments& arguments, options::Settings& settings) {
  const char* given = std::getenv("NEXUS_OPTIONS");
  std::string text = given != nullptr ? given : "";
  for (const auto& [key, value] : {std::pair("delay", arguments.delay),
                                   {"duration", arguments.duration},
                                   {"hz", arguments.hz},
                                   {"threads", arguments.threads}}) {
    if (!value) continue;
    base::Message error;
    if (!settings.set(key, *value, options::Reach::Process, error)) {
      return absl::InvalidArgumentError(std::string("--") + error.c_str());
    }
    text.append(" ").append(key).append("=").append(*value);
  }
  if (arguments.memory && !settings_in(text).memory.is_on) text += " memory=on";
  if (arguments.no_source) text += " source=off";
  if (arguments.locks) text += " locks=on";
  return arguments.wall ? text + " clock=wall" : text;
}

struct ReportPlan {
  std::string output;
  std::string title;
  report::PageSource source;
  bool covers_all_cpu_time;
};

ReportPlan plan_report(const std::string& output, const std::string& title,
                       const std::map<std::string, std::string>& variables) {
  const options::Settings settings = settings_in(variables.at("NEXUS_OPTIONS"));
  return {output,
          title,
          {.is_included = settings.source},
          variables.contains(wire::kRunWholeVariable) && settings.delay.ns == 0 &&
              settings.duration.ns == 0 && settings.clock == options::Clock::Cpu && !settings.locks &&
              settings.threads == options::Threads::All};
}

// No collector can tell of a process that never had one, but the kernel can.
void note_missing_time(const profile::Profile& profile, uint64_t cpu_ns) {
  constexpr uint64_t kLeastMissing = 50 * base::kMillisecond;
  const auto profiled_ns = static_cast<uint64_t>(profile::total_of(profile, 1));
  if (cpu_ns < profiled_ns + std::max(kLeastMissing, cpu_ns / 20)) return;
  note(absl::StrCat(
      100 * (cpu_ns - profiled_ns) / cpu_ns,
      "% of the program's CPU time is not in the profile; brief children of fork, static programs and "
      "a process's own end are not sampled"));
}

// Better now than after a long run.
absl::Status check_writable(const std::string& output) {
  std::error_code error;
  fs::path existing = fs::absolute(output, error);
  if (fs::is_directory(existing, error))
    return absl::InvalidArgumentError(output + ": cannot write: it is a folder");
  while (!fs::exists(existing, error) && existing.has_relative_path()) existing = existing.parent_path();
  if (access(existing.c_str(), W_OK) == 0) return absl::OkStatus();
  return absl::InvalidArgumentError(output + ": cannot write: " + std::strerror(errno));
}

std::string tables_of(profile::Profile profile) {
  const report::TopOptions options{.rows = 10, .mine = true, .colour = use_colour(STDERR_FILENO)};
  std::string text = report::top_table(profile, options);
  if (const std::optional<size_t> bytes = profile::find_type(profile, "alloc_space")) {
    profile.default_type = *bytes;
    if (const std::string table = report::hottest_table(profile, options); !table.empty())
      text += "\nAllocated:" + table;
  }
  return text;
}

int write_report(RunFolder& folder, const ReportPlan& plan, uint64_t cpu_ns) {
  const std::string& output = plan.output;
  if (!folder.has_profiles()) {
    note("no profiled function was called, so " + output + " was not written");
    return 0;
  }
  const absl::StatusOr<profile::Profile> profile = folder.read_sum();
  const absl::Status status =
      profile.ok() ? report::write_file(*profile, output, plan.title, plan.source) : profile.status();
  if (!status.ok()) {
    folder.keep();
    return fail(std::string(status.message()) + "; the profile is kept in " + folder.path());
  }
  // Stdout is the program's.
  print_aside("\n" + tables_of(*profile));
  if (plan.covers_all_cpu_time) note_missing_time(*profile, cpu_ns);
  note("wrote " + output);
  return 0;
}

int build_and_run(const RunArguments& arguments) {
  options::Settings settings;
  const absl::StatusOr<std::string> options = runtime_options(arguments, settings);
  if (!options.ok()) return fail_with(options.status());
  if (const absl::Status writable = check_writable(arguments.output); !writable.ok())
    return fail_with(writable);
  Foreground foreground;
  RunFolder folder;
  if (folder.path().empty())
    return fail(std::string("cannot make a temporary folder: ") + std::strerror(errno));
  absl::StatusOr<RunTarget> target = choose_target(arguments.words, folder.path());
  if (!target.ok()) return fail_with(target.status());
  for (const std::vector<std::string>& command : target->compile_commands) {
    const absl::StatusOr<int> compiled = foreground.run(command[0], command);
    if (!compiled.ok()) return fail_with(compiled.status());
    if (*compiled != 0) return *compiled;
  }

  absl::StatusOr<std::map<std::string, std::string>> variables = variables_for(*target, arguments.whole);
  if (!variables.ok()) return fail_with(variables.status());
  (*variables)["NEXUS_OPTIONS"] += *options;
  (*variables)[wire::kRunFolderVariable] = folder.path();
  std::ranges::copy(arguments.program_arguments, std::back_inserter(target->arguments));
  const ReportPlan plan = plan_report(arguments.output, target->title, *variables);
  std::optional<int> reported;
  const absl::StatusOr<int> status = foreground.run(target->path, target->arguments, *variables, [&] {
    if (reported || !folder.window_has_ended()) return;
    reported = write_report(folder, plan, foreground.cpu_ns());
  });
  if (!status.ok()) return fail_with(status.status());
  const std::chrono::nanoseconds window(settings.duration.ns != 0 ? settings.delay.ns + settings.duration.ns
                                                                  : 0);
  const int interrupted = wait_for_stragglers(foreground, folder, window);
  if (interrupted != 0 && !folder.has_profiles()) {
    note("interrupted before there was a profile, so " + arguments.output + " was not written");
    return interrupted;
  }
  if (!reported) reported = write_report(folder, plan, foreground.cpu_ns());
  return *status != 0 ? *status : *reported;
}

}  // namespace

Command run_command() {
  const auto arguments = std::make_shared<RunArguments>();
  return {.name = "run",
          .summary = "Compile sources or take a built program, run it, and draw its flame graph",
          .examples =
              "  nexus run slow.cpp\n"
              "  nexus run -o parse.html -Iinclude parser.cpp main.cpp -lz -- input.txt\n"
              "  nexus run --delay 10s --duration 30s ./server -- --port 8080",
          .options = {{"-o,--output", "OUT", "A file of any output format (default flamegraph.html)",
                       &arguments->output},
                      {"--delay", "D", "Start sampling this long after the first profiled call",
                       &arguments->delay},
                      {"--duration", "D", "Sample this long, write the output, and let the program run on",
                       &arguments->duration},
                      {"--hz", "N", "Samples per second and thread (default 1000)", &arguments->hz},
                      {"--wall", "", "Count blocked time too", &arguments->wall},
                      {"--memory", "", "Record allocations too", &arguments->memory},
                      {"--locks", "", "Count blocked time, and show who held the locks that were waited for",
                       &arguments->locks},
                      {"--threads", "all|caller",
                       "Sample every thread, or only those inside a profiled function", &arguments->threads},
                      {"--whole", "", "Profile the whole program, also if functions are annotated",
                       &arguments->whole},
                      no_source_option(arguments->no_source)},
          .run = [arguments] { return build_and_run(*arguments); },
          .other_arguments = &arguments->words,
          .after_dashes = &arguments->program_arguments};
}

}  // namespace nexus::cli
