#include <absl/strings/numbers.h>

#include <cmath>
#include <fstream>
#include <stdexcept>

#include "replay.h"

namespace trace_check {
namespace {

// Removes "[TEXT] " from the front of `line` and returns TEXT.
std::optional<std::string> take_bracket(std::string_view& line) {
  const size_t close = line.find("] ");
  if (!line.starts_with('[') || close == std::string_view::npos) return std::nullopt;
  std::string inside(line.substr(1, close - 1));
  line.remove_prefix(close + 2);
  return inside;
}

Time take_time(std::string_view& line) {
  std::optional<std::string> seconds = take_bracket(line);
  if (!seconds) return std::nullopt;
  require(seconds->size() > 10 && seconds->find('.') == seconds->size() - 10, "a time lacks nine decimals");
  uint64_t ns = 0;
  require(absl::SimpleAtoi(seconds->erase(seconds->size() - 10, 1), &ns), "a time is not a number");
  return ns;
}

// `text` is " (1.237ms)", which is cut to three decimals.
double unit_of(std::string_view text) {
  require(text.starts_with(" (") && text.ends_with("s)"), "a duration is missing");
  return text.ends_with("ns)") ? 1 : text.ends_with("us)") ? 1e3 : text.ends_with("ms)") ? 1e6 : 1e9;
}

double duration_of(std::string_view text) {
  const double unit_ns = unit_of(text);
  return std::stod(std::string(text.substr(2))) * unit_ns;
}

void check_duration(std::string_view text, const Replay::OpenCall& call, uint64_t stretch_ns) {
  const double error_ns = std::abs(duration_of(text) - static_cast<double>(call.earlier_ns + stretch_ns));
  require(error_ns <= (unit_of(text) / 1e3) + (call.earlier_ns != 0 ? 1 : 0),
          "a duration is not the time between enter and exit");
}

void read_event(uint32_t tid, std::string_view line, Replay& replay) {
  const Time time = take_time(line);
  const size_t indentation = line.find_first_not_of(' ');
  const size_t space = line.find(' ', indentation);
  require(space != std::string_view::npos, "an event has no name");
  const std::string_view verb = line.substr(indentation, space - indentation);
  const bool opens = verb == "enter" || verb == "resume";
  // Labels follow a tab.
  const std::string_view rest = line.substr(0, opens ? line.find('\t') : line.size()).substr(space + 1);
  const std::vector<Replay::OpenCall>& open = replay.threads[tid].open;

  if (opens) {
    require(indentation == 2 * open.size(), "the indentation is not the depth");
    const size_t earlier =
        verb == "resume" && rest.ends_with("s)") ? rest.rfind(" (") : std::string_view::npos;
    replay.open(tid, rest.substr(0, earlier), time);
    if (earlier != std::string_view::npos)
      replay.threads[tid].open.back().earlier_ns = std::llround(duration_of(rest.substr(earlier)));
    return;
  }
  require(indentation + 2 == 2 * open.size(), "the indentation is not the depth");
  const Replay::OpenCall call = open.back();
  require(rest.starts_with(call.function->first), "the call that ends is not the innermost");
  replay.close(tid, verb, time);
  const std::string_view after_name = rest.substr(call.function->first.size());
  if (time && call.start && verb != "suspend") {
    check_duration(after_name, call, *time - *call.start);
  } else {
    require(after_name.empty(), "text follows the name");
  }
}

}  // namespace

void read_text(const std::string& path, Replay& replay) {
  std::ifstream file(path);
  for (std::string whole; std::getline(file, whole);) {
    std::string_view line = whole;
    uint32_t tid = 0;
    if (!absl::SimpleAtoi(take_bracket(line).value_or(""), &tid)) {
      ++replay.other_lines;
      continue;
    }
    try {
      require(!file.eof(), "the last line is cut");
      read_event(tid, line, replay);
    } catch (const std::exception& flaw) {
      throw std::runtime_error(flaw.what() + (": " + whole));
    }
  }
}

}  // namespace trace_check
