#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <ctime>
#include <fstream>

#include "base/strings.h"
#include "base/system.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/programs.h"
#include "cli/toolchain.h"
#include "collector/sources/perf_event.h"
#include "profile/input_stream.h"

namespace nexus::cli {
namespace {

enum class Verdict : uint8_t { Ok, Note, Problem };

struct Finding {
  Verdict verdict;
  std::string subject;
  std::string text;
  std::string remedy = {};
};

Finding check_compiler() {
  if (plugin_majors().empty())
    return {Verdict::Note, "compiler",
            "this Nexus has no plugin, so it profiles only programs that are built already"};
  const absl::StatusOr<Compiler> compiler = matching_compiler();
  if (!compiler.ok()) return {Verdict::Problem, "compiler", std::string(compiler.status().message())};
  const std::string plugin = plugin_for(compiler->major);
  const Captured trial =
      capture({compiler->path, "-fplugin=" + plugin, "-fsyntax-only", "-xc++", "/dev/null"});
  if (!trial.succeeded) {
    return {Verdict::Problem, "compiler",
            absl::StrCat(compiler->path, " cannot load ", plugin, ": ",
                         trial.text.substr(0, trial.text.find('\n'))),
            "Build Nexus again with this Clang's headers."};
  }
  return {Verdict::Ok, "compiler",
          absl::StrCat(compiler->path, " is Clang ", compiler->major, " and loads the plugin")};
}

// Build systems tend to pick the plain name, which may be another version than the one that was checked.
std::optional<Finding> check_plain_clang() {
  const int major = clang_major_of("clang++");
  const std::vector<int> majors = plugin_majors();
  if (major == 0 || majors.empty() || std::count(majors.begin(), majors.end(), major) != 0)
    return std::nullopt;
  return Finding{
      Verdict::Note, "clang++",
      absl::StrCat("the plain name is Clang ", major, ", but the plugin is built for Clang ", majors[0]),
      absl::StrCat("Build with CXX=clang++-", majors[0], ".")};
}

Finding check_runtime() {
  const std::string library = runtime_library();
  if (access(library.c_str(), R_OK) == 0) return {Verdict::Ok, "runtime", library};
  return {Verdict::Problem, "runtime", library + " is missing", "Keep bin/ and lib/ side by side."};
}

// The same kind of event as the runtime opens: this thread's time in user code.
Finding check_perf_events() {
  perf_event_attr event{};
  event.size = sizeof event;
  event.type = PERF_TYPE_SOFTWARE;
  event.config = PERF_COUNT_SW_TASK_CLOCK;
  event.sample_period = 1'000'000;
  event.disabled = 1;
  event.exclude_kernel = 1;
  event.exclude_hv = 1;
  if (base::Descriptor(
          static_cast<int>(syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC)))) {
    return {Verdict::Ok, "perf events", "allowed, so samples come at the rate that is asked for"};
  }
  const std::string cause = std::strerror(errno);
  return {Verdict::Note, "perf events",
          "refused (" + cause +
              "); totals stay right, but samples come at the tick rate, and `nexus attach` cannot work",
          collector::how_to_allow_perf_events()};
}

Finding check_tick_rate() {
  // No kernel ticks faster than 1 kHz. gVisor gives 1 ns here.
  timespec tick{};
  if (clock_getres(CLOCK_MONOTONIC_COARSE, &tick) != 0 || tick.tv_nsec < 500'000)
    return {Verdict::Note, "tick rate", "unknown"};
  return {Verdict::Ok, "tick rate",
          absl::StrFormat("%.0f Hz, the highest rate for kernel time and without perf events",
                          1e9 / static_cast<double>(tick.tv_nsec))};
}

Finding check_clock() {
  std::string source;
  std::ifstream("/sys/devices/system/clocksource/clocksource0/current_clocksource") >> source;
  if (source == "tsc" || source == "arch_sys_counter")
    return {Verdict::Ok, "clock", "the kernel uses the CPU's counter (" + source + ")"};
  return {
      Verdict::Note, "clock",
      "the kernel's clock is " + (source.empty() ? "unknown" : source) + ", so timing a call may cost more",
      "For very short functions, use the option timing=off."};
}

// Empty where the system does not tell.
std::string kernel_configuration() {
  utsname system{};
  uname(&system);
  for (const std::string& path :
       {std::string("/proc/config.gz"), absl::StrCat("/boot/config-", system.release)}) {
    const base::Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (std::string text; file && profile::InputStream(file.get()).read_rest(text).ok()) return text;
  }
  return {};
}

std::optional<Finding> check_cpu_timers() {
  const std::string configuration = kernel_configuration();
  if (configuration.empty() ||
      configuration.find("\nCONFIG_POSIX_CPU_TIMERS_TASK_WORK=y") != std::string::npos)
    return std::nullopt;
  return Finding{Verdict::Note, "CPU timers",
                 "they fire inside system calls, so a wait may now and then end with EINTR",
                 "Use a kernel with CONFIG_POSIX_CPU_TIMERS_TASK_WORK."};
}

std::string describe(const Finding& finding, bool colour) {
  constexpr const char* kWords[] = {"ok", "note", "problem"};
  constexpr const char* kColours[] = {"\x1b[32m", "\x1b[33m", "\x1b[1;31m"};
  const auto verdict = static_cast<size_t>(finding.verdict);
  std::string text = absl::StrFormat("%s%-8s%s %-12s %s\n", colour ? kColours[verdict] : "", kWords[verdict],
                                     colour ? "\x1b[0m" : "", finding.subject, base::printable(finding.text));
  if (!finding.remedy.empty()) absl::StrAppendFormat(&text, "%22s%s\n", "", finding.remedy);
  return text;
}

int run_doctor() {
  std::vector<Finding> findings = {check_compiler(), check_runtime(), check_perf_events(), check_tick_rate(),
                                   check_clock()};
  if (const std::optional<Finding> plain = check_plain_clang()) findings.insert(findings.begin() + 1, *plain);
  if (const std::optional<Finding> timers = check_cpu_timers()) findings.push_back(*timers);
  std::string text;
  bool healthy = true;
  for (const Finding& finding : findings) {
    text += describe(finding, use_colour(STDOUT_FILENO));
    healthy &= finding.verdict != Verdict::Problem;
  }
  if (const int status = print(text); status != 0) return status;
  return healthy ? 0 : kExitFailedCheck;
}

}  // namespace

Command doctor_command() {
  return {.name = "doctor",
          .summary = "Check what this machine allows, and say how to mend it",
          .examples =
              "  nexus doctor\n"
              "  CXX=clang++ nexus doctor",
          .options = {},
          .run = run_doctor};
}

}  // namespace nexus::cli
