#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <memory>

#include "base/system.h"
#include "cli/child.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "cli/run_target.h"
#include "options/settings.h"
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
  bool wall = false;
  std::vector<std::string> words;
  std::vector<std::string> program_arguments;
};

// Holds the built program, and a profile from each collector.
class RunFolder {
 public:
  RunFolder() {
    std::error_code error;
    const fs::path base = fs::temp_directory_path(error);
    std::string pattern = fs::absolute(error ? "/tmp" : base, error) / "nexus-run-XXXXXX";
    if (mkdtemp(pattern.data()) != nullptr) path_ = pattern;
  }
  ~RunFolder() {
    std::error_code ignored;
    if (!path_.empty() && !is_kept_) fs::remove_all(path_, ignored);
  }
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;

  [[nodiscard]] const std::string& path() const { return path_; }
  void keep() { is_kept_ = true; }

  [[nodiscard]] std::vector<std::string> profiles() const {
    std::vector<std::string> paths;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(path_, ignored)) {
      if (entry.path().extension() == ".pb") paths.push_back(entry.path());
    }
    std::ranges::sort(paths);
    return paths;
  }

  // A child that the program has left running keeps its collector, so this cannot wait forever.
  int wait_for_collectors(Foreground& foreground) const {
    const base::Descriptor folder(open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    const auto start = std::chrono::steady_clock::now();
    return foreground.wait_while([&] {
      return folder && flock(folder.get(), LOCK_EX | LOCK_NB) != 0 &&
             std::chrono::steady_clock::now() - start < std::chrono::seconds(profiles().empty() ? 60 : 5);
    });
  }

 private:
  std::string path_;
  bool is_kept_ = false;
};

absl::StatusOr<std::string> runtime_options(const RunArguments& arguments) {
  const char* given = std::getenv("NEXUS_OPTIONS");
  std::string text = given != nullptr ? given : "";
  for (const auto& [key, value] :
       {std::pair("delay", arguments.delay), {"duration", arguments.duration}, {"hz", arguments.hz}}) {
    if (!value) continue;
    base::Message error;
    if (!options::Settings().set(key, *value, options::Reach::Process, error)) {
      return absl::InvalidArgumentError(std::string("--") + error.c_str());
    }
    text.append(" ").append(key).append("=").append(*value);
  }
  return arguments.wall ? text + " clock=wall" : text;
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

int write_report(RunFolder& folder, const std::string& output, const std::string& title) {
  const std::vector<std::string> paths = folder.profiles();
  if (paths.empty()) {
    note("no profiled function was called, so " + output + " was not written");
    return 0;
  }
  const absl::StatusOr<profile::Profile> profile = read_inputs(paths);
  const absl::Status status = profile.ok() ? report::write_file(*profile, output, title) : profile.status();
  if (!status.ok()) {
    folder.keep();
    return fail(std::string(status.message()) + "; the profile is kept in " + folder.path());
  }
  // Stdout is the program's.
  print_aside("\n" + report::top_table(*profile, {.rows = 10, .colour = use_colour(STDERR_FILENO)}));
  note("wrote " + output);
  return 0;
}

int build_and_run(const RunArguments& arguments) {
  const absl::StatusOr<std::string> options = runtime_options(arguments);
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

  absl::StatusOr<std::map<std::string, std::string>> variables = variables_for(*target);
  if (!variables.ok()) return fail_with(variables.status());
  variables->insert({{"NEXUS_OPTIONS", *options}, {wire::kRunFolderVariable, folder.path()}});
  std::ranges::copy(arguments.program_arguments, std::back_inserter(target->arguments));
  std::optional<int> reported;
  const absl::StatusOr<int> status = foreground.run(target->path, target->arguments, *variables, [&] {
    if (reported || access((folder.path() + "/" + wire::kWindowEndedFile).c_str(), F_OK) != 0) return;
    reported = write_report(folder, arguments.output, target->title);
  });
  if (!status.ok()) return fail_with(status.status());
  const int interrupted = folder.wait_for_collectors(foreground);
  if (interrupted != 0 && folder.profiles().empty()) {
    note("interrupted before there was a profile, so " + arguments.output + " was not written");
    return interrupted;
  }
  if (!reported) reported = write_report(folder, arguments.output, target->title);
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
                      {"--wall", "", "Count blocked time too", &arguments->wall}},
          .run = [arguments] { return build_and_run(*arguments); },
          .other_arguments = &arguments->words,
          .after_dashes = &arguments->program_arguments};
}

}  // namespace nexus::cli
