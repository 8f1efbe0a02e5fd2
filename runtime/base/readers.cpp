#include "base/readers.h"

#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <filesystem>
#include <optional>

#include "base/place.h"

namespace nexus::base {
namespace {

bool has_acl(const std::filesystem::path& path, const char* kind) {
  return getxattr(path.c_str(), kind, nullptr, 0) > 0;
}

// `needed` is the bit that others need in order to get past `gate`. `group` is the new file's, if its mode tells who
// else can read it.
mode_t mode_behind(const std::filesystem::path& gate, mode_t needed, std::optional<gid_t> group) {
  struct stat status{};
  // An access control list may shut out any user.
  if (stat(gate.c_str(), &status) != 0 || (status.st_mode & needed << 3) == 0 ||
      has_acl(gate, "system.posix_acl_access")) {
    return S_IRWXU;
  }
  if ((status.st_mode & needed) != 0) return ACCESSPERMS;
  return status.st_gid == group ? S_IRWXU | S_IRWXG : S_IRWXU;
}

}  // namespace

mode_t widest_mode(std::span<const std::string> quoted, int folder) {
  mode_t mode = ACCESSPERMS;
  if (quoted.empty()) return mode;
  const struct stat around = status_at(folder);
  std::optional<gid_t> group;
  if (!has_acl(path_of_descriptor(folder), "system.posix_acl_default"))
    group = (around.st_mode & S_ISGID) != 0 ? around.st_gid : getegid();
  std::error_code unknown;
  const std::string own = std::filesystem::read_symlink(path_of_descriptor(folder), unknown).string() + "/";
  for (const std::filesystem::path file : quoted) {
    mode &= mode_behind(file, S_IROTH, group);
    for (auto gate = file.parent_path(); gate.has_relative_path() && !own.starts_with(gate.string() + "/");
         gate = gate.parent_path()) {
      mode &= mode_behind(gate, S_IXOTH, group);
    }
  }
  return mode;
}

}  // namespace nexus::base
