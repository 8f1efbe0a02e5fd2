#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "cli/child.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/recording.h"
#include "cli/run_folder.h"
#include "cli/run_messages.h"
#include "cli/run_static.h"
#include "cli/run_target.h"
#include "cli/selection.h"
#include "cli/stragglers.h"
#include "options/settings.h"
#include "profile/memory_types.h"
#include "wire/header.h"

namespace nexus::cli {
namespace {

struct RunArguments {
  std::string output = "flamegraph.html";
  std::optional<std::string> delay;
  std::optional<std::string> duration;
  std::optional<std::string> hz;
  std::optional<std::string> threads;
  std::optional<std::string> listen;
  std::optional<std::string> memory;
  bool wall = false;
  bool locks = false;
  bool waits = false;
  bool whole = false;
  bool count = false;
  bool no_source = false;
  std::vector<std::string> words;
  std::vector<std::string> program_arguments;
};

absl::StatusOr<std::string> runtime_options(const RunArguments& arguments, options::Settings& settings) {
  const char* given = std::getenv("NEXUS_OPTIONS");
  std::string text = given != nullptr ? given : "";
  // The bare flag leaves an interval alone that the environment has chosen.
  const bool has_memory = arguments.memory == "on" && settings_in(text).memory.is_on;
  for (const auto& [key, value] : {std::pair("delay", arguments.delay),
                                   {"duration", arguments.duration},
                                   {"hz", arguments.hz},
                                   {"threads", arguments.threads},
                                   {"listen", arguments.listen},
                                   {"memory", has_memory ? std::nullopt : arguments.memory}}) {
    if (!value) continue;
    base::Message error;
    if (!settings.set(key, *value, options::Reach::Process, error)) {
      return absl::InvalidArgumentError(std::string("--") + error.c_str());
    }
    // A socket's path may hold spaces, commas and quotes.
    absl::StrAppend(&text, " ", key, "='", absl::StrReplaceAll(*value, {{"'", "''"}}), "'");
  }
  if (arguments.no_source) text += " source=off";
  if (arguments.locks) text += " locks=on";
  if (arguments.waits) text += " waits=on";
  return arguments.wall ? text + " clock=wall" : text;
}

constexpr const char* kNothingCounted =
    "--count: no code that ran counts its work; give the sources, or build the program with Clang and nexus "
    "flags --count";

bool covers_all_cpu_time(const options::Settings& settings) {
  return settings.delay.ns == 0 && settings.duration.ns == 0 && settings.clock == options::Clock::Cpu &&
         !settings.locks && !settings.waits && settings.threads == options::Threads::All;
}

// `cpu_ns` is what the profile's total should be, or 0 if that is not known.
int write_report(RunFolder& folder, RunMessages& messages, const ReportPlan& plan, uint64_t cpu_ns) {
  if (!folder.has_profiles()) {
    note("no profiled function was called, so " + plan.output + " was not written");
    return 0;
  }
  const absl::StatusOr<profile::Profile> profile = folder.read_sum();
  if (profile.ok()) messages.say_notes_on(*profile);
  std::vector<std::string> notes;
  if (profile.ok())
    add_note_on_missing_time(*profile, cpu_ns,
                             "brief children of fork, static programs and a process's own end are", notes);
  const absl::Status status = profile.ok() ? report_recording(*profile, notes, plan) : profile.status();
  if (!status.ok()) {
    folder.keep();
    return fail(std::string(status.message()) + "; the profile is kept in " + folder.path());
  }
  return plan.shows_work && !profile::find_type(*profile, profile::kWork) ? fail(kNothingCounted) : 0;
}

int run_without_runtime(const RunTarget& target, const options::Settings& settings, const ReportPlan& plan,
                        Foreground& foreground) {
  return plan.shows_work ? fail(kNothingCounted) : run_static(target, settings, plan, foreground);
}

// As with perf, the program may come after the dashes.
RunArguments with_program_first(RunArguments arguments) {
  if (!arguments.words.empty() || arguments.program_arguments.empty()) return arguments;
  arguments.words = {arguments.program_arguments.front()};
  arguments.program_arguments.erase(arguments.program_arguments.begin());
  return arguments;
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
  absl::StatusOr<RunTarget> target = choose_target(arguments.words, folder.path(), arguments.count);
  if (!target.ok()) return fail_with(target.status());
  for (const std::vector<std::string>& command : target->compile_commands) {
    const absl::StatusOr<int> compiled = foreground.run(command[0], command);
    if (!compiled.ok()) return fail_with(compiled.status());
    if (*compiled != 0) return *compiled;
  }

  const Linkage linkage = read_linkage(target->path);
  std::map<std::string, std::string> variables = variables_for(*target, linkage, arguments.whole);
  variables["NEXUS_OPTIONS"] += *options;
  variables[wire::kRunFolderVariable] = folder.path();
  std::ranges::copy(arguments.program_arguments, std::back_inserter(target->arguments));
  const options::Settings in_effect = settings_in(variables["NEXUS_OPTIONS"]);
  const ReportPlan plan{arguments.output, target->title, {.is_included = in_effect.source}, arguments.count};
  if (linkage.is_static && !linkage.holds_runtime)
    return run_without_runtime(*target, in_effect, plan, foreground);
  const bool covers_all = variables.contains(wire::kRunWholeVariable) && covers_all_cpu_time(in_effect);
  std::optional<int> reported;
  RunMessages messages(folder.path());
  const absl::StatusOr<int> status = foreground.run(target->path, target->arguments, variables, [&] {
    messages.relay();
    if (reported || !folder.window_has_ended()) return;
    reported = write_report(folder, messages, plan, covers_all ? foreground.cpu_ns() : 0);
  });
  if (!status.ok()) return fail_with(status.status());
  const std::chrono::nanoseconds window(settings.duration.ns != 0 ? settings.delay.ns + settings.duration.ns
                                                                  : 0);
  const int interrupted = wait_for_stragglers(foreground, folder, messages, window);
  messages.relay();
  if (interrupted != 0 && !folder.has_profiles()) {
    note("interrupted before there was a profile, so " + arguments.output + " was not written");
    return interrupted;
  }
  if (reported && messages.has_notes()) {
    if (const absl::StatusOr<profile::Profile> sum = folder.read_sum(); sum.ok()) messages.say_notes_on(*sum);
  }
  if (!reported) reported = write_report(folder, messages, plan, covers_all ? foreground.cpu_ns() : 0);
  return *status != 0 ? *status : *reported;
}

}  // namespace

Command run_command() {
  const auto arguments = std::make_shared<RunArguments>();
  return {
      .name = "run",
      .summary = "Compile sources or take a built program, run it, and draw its flame graph",
      .examples =
          "  nexus run slow.cpp\n"
          "  nexus run -o parse.html -Iinclude parser.cpp main.cpp -lz -- input.txt\n"
          "  nexus run --delay 10s --duration 30s ./server -- --port 8080",
      .options =
          {{"-o,--output", "OUT", "A file of any output format (default flamegraph.html)",
            &arguments->output},
           {"--delay", "D", "Start sampling this long after the first profiled call", &arguments->delay},
           {"--duration", "D", "Sample this long, write the output, and let the program run on",
            &arguments->duration},
           {"--hz", "N", "Samples per second and thread (default auto: 1000, falling to 100)",
            &arguments->hz},
           {"--wall", "", "Count blocked time too", &arguments->wall},
           {"--memory", "", "Record allocations too; --memory=all takes every stack", &arguments->memory},
           {"--locks", "", "Count blocked time, and show who held the locks that were waited for",
            &arguments->locks},
           {"--waits", "", "The same, and show what ended each wait for another thread", &arguments->waits},
           {"--count", "", "Compile the sources so that they count their work, and show that",
            &arguments->count},
           {"--threads", "all|caller", "Sample every thread, or only those inside a profiled function",
            &arguments->threads},
           {"--whole", "", "Profile the whole program, also if functions are annotated", &arguments->whole},
           {"--listen", "ADDRESS", "Also serve profiles over HTTP, on PORT, HOST:PORT or unix:PATH",
            &arguments->listen},
           no_source_option(arguments->no_source)},
      .run = [arguments] { return build_and_run(with_program_first(*arguments)); },
      .other_arguments = &arguments->words,
      .after_dashes = &arguments->program_arguments};
}

}  // namespace nexus::cli
