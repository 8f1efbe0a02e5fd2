// A CPU profile of a process that has no probe in it. Nothing stops, signals or changes the process.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "options/settings.h"
#include "profile/profile.h"

namespace nexus::collector {

class Attachment {
 public:
  // Gets perf's rings ready, which can take tens of milliseconds. They are for the CPUs of that process, or
  // without one for those that a child of this thread would get. Each error of this class names a remedy.
  static absl::StatusOr<Attachment> prepare(const options::Settings& settings, uint32_t pid = 0);
  Attachment(Attachment&& other) noexcept;
  ~Attachment();

  // With `from_birth`, the CPU time that the process has used so far is in the profile too, as [loading].
  absl::Status start(uint32_t pid, bool from_birth);
  // Takes in the samples so far, and should be called once a turn. Returns false once the process has ended.
  bool take_in();
  [[nodiscard]] uint64_t turn_ns() const;
  [[nodiscard]] uint64_t samples() const;
  // Ends the sampling.
  void stop();

  struct Result {
    profile::Profile profile;
    std::string program;             // the name of its file
    std::vector<std::string> notes;  // the flaws, each with its cause and remedy
  };
  // Stops, and names the addresses. It may be called once, after a start.
  Result finish();

 private:
  class Session;
  explicit Attachment(std::unique_ptr<Session> session);

  std::unique_ptr<Session> session_;
};

}  // namespace nexus::collector
