#include "collector/system/log.h"

#include <absl/strings/str_cat.h>
#include <unistd.h>

#include <atomic>
#include <string>

#include "base/strings.h"

namespace nexus::collector {
namespace {
std::atomic<bool> logs = false;
thread_local int own_stderr = STDERR_FILENO;
}  // namespace

void say(std::string_view text) {
  const std::string line = "nexus: " + base::printable(text) + "\n";
  [[maybe_unused]] const ssize_t written = write(own_stderr, line.data(), line.size());
}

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
