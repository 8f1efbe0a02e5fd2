// The input is a pattern, a newline and a name. The matcher must agree with the definition, spelled out slowly.
#include <algorithm>
#include <string>
#include <vector>

#include "base/text.h"
#include "options/glob.h"
#include "require.h"

namespace {

using namespace nexus::options;

bool matches_by_definition(std::string_view pattern, std::string_view name) {
  // reached[n]: the pattern so far matches the first n characters.
  std::vector<bool> reached(name.size() + 1);
  reached[0] = true;
  for (size_t p = 0; p < pattern.size(); ++p) {
    const char token = pattern[p];
    if (token == '\\' && p + 1 < pattern.size()) ++p;
    std::vector<bool> next(name.size() + 1);
    next[0] = token == '*' && reached[0];
    for (size_t n = 1; n <= name.size(); ++n) {
      next[n] = token == '*' ? reached[n] || next[n - 1]
                             : reached[n - 1] && (token == '?' || pattern[p] == name[n - 1]);
    }
    reached = next;
  }
  return reached.back();
}

std::string escaped(std::string_view name) {
  std::string pattern;
  for (const char c : name) pattern += {'\\', c};
  return pattern;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view input = nexus::base::take({reinterpret_cast<const char*>(data), size}, 64);
  const std::string_view pattern = nexus::base::take(input, input.find('\n'));
  const std::string_view name = nexus::base::drop(input, pattern.size() + 1);

  const bool matches = glob_matches(pattern, name);
  if (std::ranges::all_of(name, [](unsigned char c) { return c < 0x80; })) {
    require(matches == matches_by_definition(pattern, name), "the matcher follows the definition");
  }
  require(!matches || has_wildcard(pattern) || name.size() <= pattern.size(), "only wildcards stretch");
  require(glob_matches("*", name), "a star matches every name");
  require(glob_matches(escaped(name), name) && !has_wildcard(escaped(name)), "escaping makes a name literal");
  return 0;
}
