#include "base/system.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

namespace nexus::base {

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

bool are_descriptors_plentiful(int newest) {
  static const long kFew = std::min(sysconf(_SC_OPEN_MAX) / 16, 1024L);
  return newest < kFew;
}

uint64_t read_clock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return (static_cast<uint64_t>(time.tv_sec) * kSecond) + static_cast<uint64_t>(time.tv_nsec);
}

std::string read_whole(int descriptor) {
  std::string text;
  char buffer[4096];
  for (ssize_t size = 0;
       (size = pread(descriptor, buffer, sizeof buffer, static_cast<off_t>(text.size()))) > 0;) {
    text.append(buffer, static_cast<size_t>(size));
  }
  return text;
}

std::optional<std::string> read_whole(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return std::nullopt;
  return read_whole(file.get());
}

std::string path_of_descriptor(int descriptor) { return "/proc/self/fd/" + std::to_string(descriptor); }

void futex_wait(std::atomic<uint32_t>& word, uint32_t while_equal, uint64_t timeout_ns) {
  const timespec timeout{static_cast<time_t>(timeout_ns / kSecond), static_cast<long>(timeout_ns % kSecond)};
  syscall(SYS_futex, &word, FUTEX_WAIT, while_equal, &timeout);
}

void futex_wake(std::atomic<uint32_t>& word) { syscall(SYS_futex, &word, FUTEX_WAKE, INT_MAX); }

}  // namespace nexus::base
