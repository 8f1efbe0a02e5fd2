#include "cli/child.h"

#include <absl/time/time.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>

#include "cli/programs.h"

namespace nexus::cli {
namespace {

std::vector<std::string> environment_with(const std::map<std::string, std::string>& variables) {
  std::vector<std::string> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!variables.contains(std::string(*entry, std::strcspn(*entry, "=")))) environment.emplace_back(*entry);
  }
  for (const auto& [name, value] : variables)
    environment.push_back(std::string(name).append("=").append(value));
  return environment;
}

// SIGPIPE is blocked only so that a closed pipe cannot end this process before it has cleaned up.
bool asks_to_stop(int signal) { return signal > 0 && signal != SIGCHLD && signal != SIGPIPE; }

// Reaps the children that have ended, up to `awaited`. Returns that id, 0 if some are running, or -1 if none are.
pid_t reap(pid_t awaited, int& status, rusage* usage = nullptr) {
  pid_t ended = 0;
  do {
    ended = wait4(-1, &status, WNOHANG, usage);
  } while (ended > 0 && ended != awaited);
  return ended;
}

}  // namespace

Foreground::Foreground() {
  // If it were ignored, there would be no exit status to wait for.
  std::signal(SIGCHLD, SIG_DFL);
  sigemptyset(&awaited_);
  for (const int signal : {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGPIPE}) sigaddset(&awaited_, signal);
  sigprocmask(SIG_BLOCK, &awaited_, &before_);
  // A shell may have left this process with children of its own, as for `> >(tee log)`, which would pass for orphans.
  int status = 0;
  adopts_orphans_ = reap(0, status) < 0 && prctl(PR_SET_CHILD_SUBREAPER, 1) == 0;
}

Foreground::~Foreground() {
  drop_signals();
  sigprocmask(SIG_SETMASK, &before_, nullptr);
}

bool Foreground::has_orphans() const {
  int status = 0;
  return adopts_orphans_ && reap(0, status) == 0;
}

void Foreground::drop_signals() {
  const timespec now{};
  while (sigtimedwait(&awaited_, nullptr, &now) > 0) {
  }
}

int Foreground::wait_while(const std::function<bool()>& condition) {
  while (condition()) {
    const timespec moment{0, 2'000'000};
    if (const int signal = sigtimedwait(&awaited_, nullptr, &moment); asks_to_stop(signal))
      return 128 + signal;
  }
  return 0;
}

absl::StatusOr<int> Foreground::run(const std::string& path, std::vector<std::string> arguments,
                                    const std::map<std::string, std::string>& variables,
                                    const std::function<void()>& meanwhile) {
  std::vector<std::string> environment = environment_with(variables);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &before_);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  const int error = posix_spawn(&child_, path.c_str(), nullptr, &attributes, pointers_to(arguments).data(),
                                pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  if (error != 0) return absl::InvalidArgumentError(path + ": cannot run: " + std::strerror(error));

  int status = 0;
  rusage usage{};
  if (meanwhile) meanwhile();
  while (reap(child_, status, &usage) == 0) {
    const timespec moment{0, 20'000'000};
    siginfo_t info{};
    const int signal = sigtimedwait(&awaited_, &info, &moment);
    // The terminal signals the child by itself.
    if (asks_to_stop(signal) && info.si_code != SI_KERNEL) kill(child_, signal);
    if (meanwhile) meanwhile();
  }
  cpu_ns_ = static_cast<uint64_t>(absl::ToInt64Nanoseconds(absl::DurationFromTimeval(usage.ru_utime) +
                                                           absl::DurationFromTimeval(usage.ru_stime)));
  // What ended the child was not meant for a later wait.
  drop_signals();
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace nexus::cli
