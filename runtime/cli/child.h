// Runs a program in the foreground. No shell is involved.
#pragma once

#include <absl/status/statusor.h>

#include <csignal>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace nexus::cli {

// While one exists, Ctrl-C and its like end the child and leave this process to finish its work.
class Foreground {
 public:
  Foreground();
  ~Foreground();
  Foreground(const Foreground&) = delete;
  Foreground& operator=(const Foreground&) = delete;

  // Returns the exit status as a shell gives it. `variables` are added to the environment, and `meanwhile` is
  // called as the program has started, and then many times a second.
  absl::StatusOr<int> run(const std::string& path, std::vector<std::string> arguments,
                          const std::map<std::string, std::string>& variables = {},
                          const std::function<void()>& meanwhile = {});

  // The id of the last program.
  [[nodiscard]] uint32_t child() const { return static_cast<uint32_t>(child_); }
  // The CPU time of the last program, with that of the children that it has waited for.
  [[nodiscard]] uint64_t cpu_ns() const { return cpu_ns_; }

  // Whether a process that the children have left behind is still running, such as a daemon.
  [[nodiscard]] bool has_orphans() const;

  // Returns 0, or the status that a shell gives for the signal that cut the wait short.
  int wait_while(const std::function<bool()>& condition);

 private:
  void drop_signals();

  sigset_t awaited_{};
  sigset_t before_{};
  bool adopts_orphans_ = false;
  pid_t child_ = 0;
  uint64_t cpu_ns_ = 0;
};

}  // namespace nexus::cli
