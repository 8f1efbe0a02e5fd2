#include "base/streams.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <poll.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstring>
#include <filesystem>

#include "base/strings.h"

namespace nexus::base {
namespace {

// The path at the end of a chain of symbolic links. It stops at a link in /proc, such as the one behind
// /dev/stdout, which stands for an open file and not for a name.
std::string follow_links(const std::string& path) {
  constexpr int kMostLinks = 40;
  std::filesystem::path end = path;
  for (int links = 0; links < kMostLinks; ++links) {
    std::error_code error;
    const std::filesystem::path target = std::filesystem::read_symlink(end, error);
    const std::filesystem::path folder = end.has_parent_path() ? end.parent_path() : ".";
    struct statfs system{};
    if (error || (statfs(folder.c_str(), &system) == 0 && system.f_type == PROC_SUPER_MAGIC)) break;
    end = folder / target;
  }
  return end;
}

}  // namespace

std::optional<int> descriptor_named_by(const std::string& path) {
  const std::filesystem::path end = follow_links(path);
  const std::optional<uint64_t> number = parse_unsigned(end.filename().native());
  if (!number || *number > INT_MAX) return std::nullopt;
  for (const char* own : {"/proc/self/fd", "/proc/thread-self/fd"}) {
    std::error_code unreadable;
    if (std::filesystem::equivalent(end.parent_path(), own, unreadable)) return static_cast<int>(*number);
  }
  return std::nullopt;
}

int open_for_writing(const Place& place, int flags) {
  const int folder = place.folder.get();
  const int link_flags = is_in_proc(folder) ? 0 : O_NOFOLLOW;
  constexpr int kAttempts = 100;
  constexpr int kPauseUs = 20'000;
  for (int attempt = 1;; ++attempt) {
    const int descriptor = openat(folder, place.name.c_str(),
                                  flags | link_flags | O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, 0666);
    if (descriptor >= 0 && is_foreign(status_at(descriptor), folder)) {
      close(descriptor);
      errno = EACCES;
      return -1;
    }
    if (descriptor >= 0) fcntl(descriptor, F_SETFL, flags & O_APPEND);
    if (descriptor >= 0 || errno != ENXIO || attempt == kAttempts) return descriptor;
    usleep(kPauseUs);
  }
}

int write_all(int descriptor, std::string_view bytes, std::optional<off_t> offset) {
  while (!bytes.empty()) {
    const ssize_t count = offset ? pwrite(descriptor, bytes.data(), bytes.size(), *offset)
                                 : write(descriptor, bytes.data(), bytes.size());
    if (pollfd room{descriptor, POLLOUT, 0}; count < 0 && errno == EAGAIN && poll(&room, 1, -1) > 0) continue;
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return errno;
    bytes.remove_prefix(static_cast<size_t>(count));
    if (offset) *offset += count;
  }
  return 0;
}

std::string cannot_write(const std::string& path, int error) {
  return printable(path) +
         ": cannot write: " + (error == ENXIO ? "nothing reads from it" : std::strerror(error));
}

}  // namespace nexus::base
