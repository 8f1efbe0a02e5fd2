#include "cli/console.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

#include "base/strings.h"
#include "cli/command.h"

namespace nexus::cli {
namespace {

bool progress_shown = false;

bool is_capable_terminal(int descriptor) {
  const char* terminal = std::getenv("TERM");
  return isatty(descriptor) != 0 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

}  // namespace

bool use_colour(int descriptor) {
  const char* no_colour = std::getenv("NO_COLOR");
  return is_capable_terminal(descriptor) && (no_colour == nullptr || *no_colour == '\0');
}

int print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) return 0;
  return fail(std::string("standard output: cannot write: ") + std::strerror(errno));
}

void print_aside(std::string_view text) {
  std::fputs(std::string(progress_shown ? "\r\x1b[K" : "").append(text).c_str(), stderr);
  progress_shown = false;
}

void note(std::string_view message) { print_aside("nexus: " + base::printable(message) + "\n"); }

int fail(std::string_view message) {
  const std::string prefix = use_colour(STDERR_FILENO) ? "\x1b[1;31mnexus:\x1b[0m " : "nexus: ";
  print_aside(prefix + base::printable(message) + "\n");
  return kExitBadInput;
}

int fail_with(const absl::Status& status) { return fail(std::string(status.message())); }

void show_progress(std::string_view message) {
  if (!is_capable_terminal(STDERR_FILENO)) return;
  print_aside(base::printable(message));
  progress_shown = !message.empty();
}

}  // namespace nexus::cli
