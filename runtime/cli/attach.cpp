#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <csignal>
#include <cstdlib>
#include <memory>

#include "base/system.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/recording.h"
#include "cli/selection.h"
#include "collector/session/attachment.h"
#include "collector/session/outside_process.h"
#include "options/settings.h"

namespace nexus::cli {
namespace {

constexpr uint64_t kTurn = 50 * base::kMillisecond;

struct AttachArguments {
  std::string pid;
  std::string output = "flamegraph.html";
  std::optional<std::string> delay;
  std::optional<std::string> duration;
  std::optional<std::string> hz;
  bool no_source = false;
};

// While one exists, Ctrl-C and its like end a wait instead of this process. Threads that start meanwhile block them too.
class Interruptions {
 public:
  Interruptions() {
    sigemptyset(&signals_);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
      // One that `nohup` has had ignored stays so. A shell ignores SIGINT in every job that a script starts.
      struct sigaction action{};
      sigaction(signal, nullptr, &action);
      if (signal != SIGHUP || action.sa_handler != SIG_IGN) sigaddset(&signals_, signal);
    }
    sigprocmask(SIG_BLOCK, &signals_, &before_);
  }
  ~Interruptions() {
    while (wait(0) != 0) {
    }
    sigprocmask(SIG_SETMASK, &before_, nullptr);
  }
  Interruptions(const Interruptions&) = delete;
  Interruptions& operator=(const Interruptions&) = delete;

  // Waits for a turn at most. Returns the signal that has come, or 0.
  int wait(uint64_t ns) {
    const timespec moment{0, static_cast<long>(std::min(ns, kTurn))};
    return std::max(sigtimedwait(&signals_, nullptr, &moment), 0);
  }

 private:
  sigset_t signals_{};
  sigset_t before_{};
};

std::string seconds(uint64_t ns) { return absl::StrFormat("%.1fs", static_cast<double>(ns) / base::kSecond); }

// Returns 0 once the delay is over, or else the exit status.
int await_delay(uint32_t pid, uint64_t delay_ns, Interruptions& interruptions) {
  const uint64_t end_ns = base::now_ns() + delay_ns;
  for (uint64_t now_ns = base::now_ns(); now_ns < end_ns; now_ns = base::now_ns()) {
    show_progress(absl::StrCat("nexus: sampling starts in ", seconds(end_ns - now_ns)));
    if (const int signal = interruptions.wait(end_ns - now_ns)) {
      note("interrupted during the delay, so nothing was written");
      return 128 + signal;
    }
    if (!collector::is_running(pid))
      return fail(absl::StrCat("process ", pid, " has ended during the delay; shorten --delay"));
  }
  return 0;
}

void sample(collector::Attachment& attachment, uint32_t pid, uint64_t duration_ns,
            Interruptions& interruptions) {
  const uint64_t start_ns = base::now_ns();
  const uint64_t limit_ns = duration_ns != 0 ? duration_ns : UINT64_MAX;
  for (uint64_t elapsed_ns = 0; elapsed_ns < limit_ns; elapsed_ns = base::now_ns() - start_ns) {
    show_progress(absl::StrCat("nexus: process ", pid, ": ", seconds(elapsed_ns),
                               duration_ns != 0 ? " of " + seconds(duration_ns) : "", ", ",
                               attachment.samples(), " samples; Ctrl-C ends it"));
    if (interruptions.wait(std::min(limit_ns - elapsed_ns, attachment.turn_ns())) != 0) break;
    if (!attachment.take_in()) return note(absl::StrCat("process ", pid, " has ended"));
  }
  show_progress("");
}

int attach(const AttachArguments& arguments) {
  int32_t number = 0;
  if (!absl::SimpleAtoi(arguments.pid, &number) || number <= 0)
    return fail("'" + arguments.pid + "' is not a process id; `pidof NAME` gives a program's id");
  const auto pid = static_cast<uint32_t>(number);
  const char* given = std::getenv("NEXUS_OPTIONS");
  options::Settings settings = settings_in(given != nullptr ? given : "");
  for (const auto& [key, value] :
       {std::pair("delay", arguments.delay), {"duration", arguments.duration}, {"hz", arguments.hz}}) {
    base::Message error;
    if (value && !settings.set(key, *value, options::Reach::Process, error))
      return fail(std::string("--") + error.c_str());
  }
  if (const absl::Status status = check_writable(arguments.output); !status.ok()) return fail_with(status);
  if (const absl::Status status = collector::OutsideProcess::check(pid); !status.ok())
    return fail_with(status);

  std::optional<Interruptions> interruptions(std::in_place);
  absl::StatusOr<collector::Attachment> attachment = collector::Attachment::prepare(settings, pid);
  if (!attachment.ok()) return fail_with(attachment.status());
  if (const int status = await_delay(pid, settings.delay.ns, *interruptions)) return status;
  if (const absl::Status status = attachment->start(pid, false); !status.ok()) return fail_with(status);
  sample(*attachment, pid, settings.duration.ns, *interruptions);
  attachment->stop();
  interruptions.reset();

  const collector::Attachment::Result result = attachment->finish();
  const absl::Status status = report_recording(result.profile, result.notes,
                                               {arguments.output,
                                                absl::StrCat(result.program, " (", pid, ")"),
                                                {.is_included = settings.source && !arguments.no_source}});
  return status.ok() ? 0 : fail_with(status);
}

}  // namespace

Command attach_command() {
  const auto arguments = std::make_shared<AttachArguments>();
  return {.name = "attach",
          .summary = "Profile a running process, without stopping or changing it",
          .examples =
              "  nexus attach 4242\n"
              "  nexus attach --duration 30s -o server.pb $(pidof redis-server)",
          .options = {{"PID", "", "The process; it needs nothing of Nexus", &arguments->pid, true},
                      {"-o,--output", "OUT", "A file of any output format (default flamegraph.html)",
                       &arguments->output},
                      {"--delay", "D", "Wait this long before sampling", &arguments->delay},
                      {"--duration", "D", "Sample this long (default: until Ctrl-C, or the process's end)",
                       &arguments->duration},
                      {"--hz", "N", "Samples per second and thread (default auto: 1000, falling to 100)",
                       &arguments->hz},
                      no_source_option(arguments->no_source)},
          .run = [arguments] { return attach(*arguments); }};
}

}  // namespace nexus::cli
