#include "collector/session/process_context.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <sys/stat.h>

#include "base/system.h"

namespace nexus::collector {

std::string process_context_of(const Host& host) {
  const std::string status = base::read_whole(host.proc.path("status")).value_or("");
  std::string context;
  for (const absl::string_view line : absl::StrSplit(status, '\n')) {
    if (absl::StartsWith(line, "NSpid:") && !absl::EndsWith(line, absl::StrCat("\t", host.setup.pid)))
      return {};
    for (const char* key : {"Umask:", "Uid:", "Gid:", "Groups:", "Cap", "NoNewPrivs:", "Seccomp"}) {
      if (absl::StartsWith(line, key)) absl::StrAppend(&context, line, "\n");
    }
  }
  if (context.empty()) return {};
  // These are hidden for a process that is not dumpable, and then only equal those of another such.
  for (const char* link : {"root", "ns/mnt", "ns/pid", "ns/user", "ns/time"}) {
    struct stat target{};
    stat(host.proc.path(link).c_str(), &target);
    absl::StrAppend(&context, target.st_dev, ":", target.st_ino, "\n");
  }
  for (const char* file : {"cgroup", "attr/current"})
    context += base::read_whole(host.proc.path(file)).value_or("");
  return context;
}

}  // namespace nexus::collector
