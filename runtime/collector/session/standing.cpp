#include "collector/session/standing.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <sys/stat.h>

#include "base/system.h"

namespace nexus::collector {

std::string standing_of(const Host& host) {
  const std::string status = base::read_whole(host.proc_path("status")).value_or("");
  std::string standing;
  for (const absl::string_view line : absl::StrSplit(status, '\n')) {
    if (absl::StartsWith(line, "NSpid:") && !absl::EndsWith(line, absl::StrCat("\t", host.setup().pid)))
      return {};
    for (const char* key : {"Umask:", "Uid:", "Gid:", "Groups:", "Cap", "NoNewPrivs:", "Seccomp"}) {
      if (absl::StartsWith(line, key)) absl::StrAppend(&standing, line, "\n");
    }
  }
  if (standing.empty()) return {};
  // These are hidden for a process that is not dumpable, and then only equal those of another such.
  for (const char* link : {"root", "ns/mnt", "ns/pid", "ns/user", "ns/time"}) {
    struct stat target{};
    stat(host.proc_path(link).c_str(), &target);
    absl::StrAppend(&standing, target.st_dev, ":", target.st_ino, "\n");
  }
  for (const char* file : {"cgroup", "attr/current"})
    standing += base::read_whole(host.proc_path(file)).value_or("");
  return standing;
}

}  // namespace nexus::collector
