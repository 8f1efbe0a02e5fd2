#include "collector/system/log.h"

#include <absl/strings/str_cat.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <string>

#include "base/streams.h"
#include "base/strings.h"
#include "collector/system/worker.h"

namespace nexus::collector {
namespace {
std::atomic<bool> logs = false;
thread_local int own_stderr = STDERR_FILENO;
Worker& late_lines = *new Worker;
}  // namespace

void say(std::string_view text) {
  const std::string line = "nexus: " + base::printable(text) + "\n";
  if (pollfd room{own_stderr, POLLOUT, 0}; poll(&room, 1, 0) != 0) {
    base::write_all(own_stderr, line);
    return;
  }
  [[maybe_unused]] static const bool has_thread = late_lines.start();
  late_lines.post([line, copy = base::Descriptor(fcntl(own_stderr, F_DUPFD_CLOEXEC, 0))] {
    base::write_all(copy.get(), line);
  });
}

void await_late_lines() { late_lines.wait(); }

void log(std::string_view text) {
  if (logs) say("collector: " + std::string(text));
}

void enable_log() { logs = true; }

int programs_stderr() { return own_stderr; }
void speak_to(int descriptor) { own_stderr = descriptor; }

std::string counted(uint64_t count, const std::string& noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

}  // namespace nexus::collector
