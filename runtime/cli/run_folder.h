// The temporary folder of `nexus run`. It holds the built program, and a profile from each collector.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <vector>

#include "profile/profile.h"

namespace nexus::cli {

class RunFolder {
 public:
  RunFolder();
  ~RunFolder();
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;

  // Where the profiles go. It is empty, with errno set, if the folder could not be made.
  [[nodiscard]] const std::string& path() const { return path_; }
  void keep() { is_kept_ = true; }

  [[nodiscard]] bool has_profiles() const { return !profiles().empty(); }
  // The sum of all profiles. It has wall time if any of them has.
  [[nodiscard]] absl::StatusOr<profile::Profile> read_sum() const;
  [[nodiscard]] bool has_collectors() const;
  [[nodiscard]] bool window_has_ended() const;

 private:
  [[nodiscard]] std::vector<std::string> profiles() const;

  std::string root_;
  std::string path_;
  bool is_kept_ = false;
};

}  // namespace nexus::cli
