// The input serves as NEXUS_OPTIONS, as a quoted value, and line by line as an attribute's arguments.
#include <csignal>

#include <memory>
#include <string>
#include <vector>

#include "base/printable.h"
#include "options/arguments.h"
#include "options/environment.h"
#include "require.h"

namespace {

using namespace nexus::options;

void check_warning(std::string_view line) {
  require(line.starts_with("NEXUS_OPTIONS: ignoring '"), "a warning names its item");
  // The end of a long warning may be cut inside a character.
  for (; line.size() > 3; line = nexus::base::drop(line, nexus::base::printable_length(line))) {
    require(nexus::base::printable_length(line) != 0, "a warning is one line of text");
  }
}

void check_environment(std::string_view text) {
  const auto environment = std::make_unique<Environment>();
  environment->read(text, check_warning);
  Settings settings;
  environment->apply(settings, "db::query");
  Key loser{};
  nexus::base::Message error;
  require(settings.settle(loser, error) == error.empty(), "only a contradiction has a message");
  require(settings.hz.hz >= 1 && settings.hz.hz <= kMaxRate, "the rate is in range");
  require(settings.max_depth.frames >= 1 && settings.max_depth.frames <= kMaxDepth, "the depth is in range");
  require(settings.signal.number > 0 && settings.signal.number != SIGKILL, "the signal can be caught");
  require(settings.slower_than.ns == 0 || settings.timing, "slower_than has what it needs");
}

void check_quoting(std::string_view path) {
  std::string item = "dir='";
  for (const char c : path) item.append(c == '\'' ? 2 : 1, c);
  const auto environment = std::make_unique<Environment>();
  environment->read(item + "'", check_warning);
  Settings settings;
  environment->apply(settings);
  require(settings.dir.text == path, "any path survives quoting");
}

void check_arguments(std::string_view text) {
  std::vector<std::string_view> arguments;
  for (; !text.empty(); text = nexus::base::drop(text, arguments.back().size() + 1))
    arguments.push_back(nexus::base::take(text, text.find('\n')));
  for (const auto check : {check_profile_arguments, check_trace_arguments}) {
    ArgumentError error;
    require(check(arguments, error) ? error.message.empty()
                                    : error.index < arguments.size() && !error.message.empty(),
            "a refusal, and nothing else, has an argument and a cause");
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  check_environment(input);
  check_quoting(nexus::base::take(input, 4096));
  check_arguments(input);
  return 0;
}
