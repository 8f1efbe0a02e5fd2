#include "cli/run_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/system.h"
#include "cli/inputs.h"
#include "profile/memory_types.h"
#include "profile/merger.h"
#include "profile/read_file.h"
#include "profile/wall_time.h"
#include "wire/header.h"

namespace nexus::cli {
namespace {

std::string make_folder(const std::filesystem::path& parent) {
  std::string pattern = parent / "nexus-run-XXXXXX";
  return mkdtemp(pattern.data()) != nullptr ? pattern : "";
}

bool can_anybody_reach(std::filesystem::path folder) {
  for (struct stat status{}; folder.has_relative_path(); folder = folder.parent_path()) {
    if (stat(folder.c_str(), &status) != 0 || (status.st_mode & S_IXOTH) == 0) return false;
  }
  return true;
}

}  // namespace

RunFolder::RunFolder() {
  std::error_code error;
  const std::filesystem::path base = std::filesystem::temp_directory_path(error);
  const std::filesystem::path parent = std::filesystem::absolute(error ? "/tmp" : base, error);
  // A program that drops root must still reach the folder. Only its environment tells the inner folder's name.
  if (geteuid() == 0 && !can_anybody_reach(parent)) root_ = make_folder("/tmp");
  if (root_.empty()) root_ = make_folder(parent);
  if (!root_.empty()) path_ = make_folder(root_);
  if (!path_.empty() && geteuid() == 0 && chmod(root_.c_str(), 0711) == 0) chmod(path_.c_str(), 01777);
}

RunFolder::~RunFolder() {
  std::error_code ignored;
  if (!root_.empty() && !is_kept_) std::filesystem::remove_all(root_, ignored);
}

std::vector<std::string> RunFolder::profiles() const {
  std::vector<std::string> paths;
  std::error_code ignored;
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(path_, ignored)) {
    if (entry.path().extension() == ".pb") paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

absl::StatusOr<profile::Profile> RunFolder::read_sum() const {
  const std::vector<std::string> paths = profiles();
  // Nearly every run has the same types in all processes, and needs no further passes.
  absl::StatusOr<profile::Profile> sum = read_inputs(paths);
  if (sum.ok()) return sum;
  bool has_wall = false;
  bool has_memory = false;
  bool has_work = false;
  for (const std::string& path : paths) {
    const absl::StatusOr<profile::Reading> reading = profile::read_file(path);
    if (!reading.ok()) return reading.status();
    has_wall |= profile::find_type(reading->profile, "wall").has_value();
    has_memory |= profile::find_type(reading->profile, "alloc_space").has_value();
    has_work |= profile::find_type(reading->profile, profile::kWork).has_value();
  }
  profile::Merger merger(true);
  for (const std::string& path : paths) {
    absl::StatusOr<profile::Reading> reading = profile::read_file(path);
    if (!reading.ok()) return reading.status();
    if (has_wall) profile::widen_to_wall_time(reading->profile);
    if (has_memory) profile::add_memory_types(reading->profile);
    if (has_work) profile::add_work_type(reading->profile);
    if (!merger.add(reading->profile).ok()) return sum;
  }
  return std::move(merger).finish();
}

// Each holds a shared lock on the folder.
bool RunFolder::has_collectors() const {
  const base::Descriptor folder(open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  return folder && flock(folder.get(), LOCK_EX | LOCK_NB) != 0;
}

bool RunFolder::window_has_ended() const {
  return access((path_ + "/" + wire::kWindowEndedFile).c_str(), F_OK) == 0;
}

}  // namespace nexus::cli
