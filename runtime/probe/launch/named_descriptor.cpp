#include "probe/launch/named_descriptor.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>

#include "probe/core/file_name.h"
#include "probe/core/proc_files.h"

namespace nexus::probe {
namespace {

bool lists_own_descriptors(const char* folder) {
  struct stat given{};
  if (sys::call(SYS_newfstatat, AT_FDCWD, folder, &given, 0) != 0) return false;
  return std::ranges::any_of(std::array{"/proc/self/fd", "/proc/thread-self/fd"}, [&](const char* name) {
    struct stat own{};
    return sys::call(SYS_newfstatat, AT_FDCWD, name, &own, 0) == 0 && own.st_dev == given.st_dev &&
           own.st_ino == given.st_ino;
  });
}

}  // namespace

int descriptor_named_by(const char* path) {
  constexpr int kMostLinks = 40;
  static constinit PathText end;
  static constinit char target[wire::kPathSize];
  end.shorten_to(0);
  end << path;
  for (int links = 0; links < kMostLinks; ++links) {
    const long size = sys::call(SYS_readlinkat, AT_FDCWD, end.c_str(), target, sizeof target);
    if (size <= 0) break;
    const size_t folder_size = end.view().rfind('/') + 1;
    const auto number = static_cast<int>(sys::leading_number(base::drop(end.view(), folder_size)));
    end.shorten_to(folder_size);
    if (lists_own_descriptors(end.c_str())) return number;
    if (target[0] == '/') end.shorten_to(0);
    end << std::string_view(target, static_cast<size_t>(size));
  }
  return -1;
}

}  // namespace nexus::probe
