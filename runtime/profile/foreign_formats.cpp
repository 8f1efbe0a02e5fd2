#include "profile/foreign_formats.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <string>
#include <vector>

namespace nexus::profile {
namespace {

using std::operator""sv;

// A CPU profile starts with the words 0, 3 and 0, of 64 or 32 bits.
bool is_gperftools(std::string_view head) {
  return head.starts_with("\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"sv) ||
         head.starts_with("\0\0\0\0\3\0\0\0\0\0\0\0"sv) || head.starts_with("heap profile:");
}

// "12345.678901:"
bool is_perf_time(const std::string& word) {
  return word.ends_with(':') && word.find_first_not_of("0123456789.") == word.size() - 1 &&
         std::ranges::count(word, '.') == 1;
}

// "app 4711 [002] 12345.678901: 250000 cpu-clock:u: ...".
bool is_perf_sample(const std::string& line) {
  const std::vector<std::string> words = absl::StrSplit(line, absl::ByAnyChar(" \t\r"), absl::SkipEmpty());
  const auto time = std::ranges::find_if(words, is_perf_time);
  const auto is_id = [](const std::string& word) {
    return word.find_first_not_of("0123456789/") == std::string::npos;
  };
  return time != words.end() && std::any_of(words.begin(), time, is_id);
}

}  // namespace

absl::Status refuse_foreign_binary(std::string_view head) {
  if (is_gperftools(head)) {
    return absl::InvalidArgumentError(
        "a gperftools profile; convert it with 'go tool pprof -proto -output=out.pb.gz PROGRAM FILE'");
  }
  if (head.starts_with("PERFILE2")) {
    return absl::InvalidArgumentError(
        "a perf.data file; convert it with 'perf script -i FILE | stackcollapse-perf.pl > out.folded'");
  }
  return absl::OkStatus();
}

bool looks_like_perf_script(std::string_view head) {
  const std::vector<std::string> lines = absl::StrSplit(std::string(head), '\n', absl::SkipWhitespace());
  const auto first =
      std::ranges::find_if(lines, [](const std::string& line) { return !line.starts_with('#'); });
  return first != lines.end() && is_perf_sample(*first);
}

absl::Status perf_script_error() {
  return absl::InvalidArgumentError(
      "the text of perf script; convert it with 'stackcollapse-perf.pl FILE > out.folded'");
}

}  // namespace nexus::profile
