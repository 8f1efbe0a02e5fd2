#include "options/glob.h"

namespace nexus::options {
namespace {

size_t after_character(std::string_view name, size_t at) {
  ++at;
  while (at < name.size() && (static_cast<unsigned char>(name[at]) & 0xC0) == 0x80) ++at;  // UTF-8
  return at;
}

}  // namespace

bool glob_matches(std::string_view pattern, std::string_view name) {
  constexpr size_t kNoStar = std::string_view::npos;
  size_t p = 0;
  size_t n = 0;
  // Only the latest star ever needs to take more, so the time is at most quadratic.
  size_t after_star = kNoStar;
  size_t star_end = 0;
  while (n < name.size()) {
    const bool more = p < pattern.size();
    const size_t literal = more && pattern[p] == '\\' && p + 1 < pattern.size() ? p + 1 : p;
    if (more && pattern[p] == '*') {
      after_star = ++p;
      star_end = n;
    } else if (more && pattern[p] == '?') {
      ++p;
      n = after_character(name, n);
    } else if (more && pattern[literal] == name[n]) {
      p = literal + 1;
      ++n;
    } else if (after_star != kNoStar) {
      p = after_star;
      n = star_end = after_character(name, star_end);
    } else {
      return false;
    }
  }
  while (p < pattern.size() && pattern[p] == '*') ++p;
  return p == pattern.size();
}

bool has_wildcard(std::string_view pattern) {
  for (size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '*' || pattern[at] == '?') return true;
    if (pattern[at] == '\\') ++at;
  }
  return false;
}

}  // namespace nexus::options
