#include "options/spelling.h"

#include <tuple>
#include <utility>

namespace nexus::options {
namespace {

constexpr size_t kLongestWord = 32;

// Words whose nearest spelling would mean something else, by how they begin.
constexpr std::pair<std::string_view, std::string_view> kSynonyms[] = {
    {"no", "off"},   {"false", "off"}, {"disable", "off"}, {"yes", "on"}, {"true", "on"},  {"enable", "on"},
    {"off", "none"}, {"nano", "ns"},   {"micro", "us"},    {"µ", "us"},   {"milli", "ms"}, {"msec", "ms"},
    {"sec", "s"},    {"min", "m"},     {"hour", "h"},      {"hr", "h"}};

char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

size_t edit_distance(std::string_view a, std::string_view b) {
  size_t row[kLongestWord + 1];
  for (size_t j = 0; j <= b.size(); ++j) row[j] = j;
  for (size_t i = 1; i <= a.size(); ++i) {
    size_t diagonal = row[0];
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replaced = diagonal + (lower(a[i - 1]) == lower(b[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row[b.size()];
}

size_t edits_to_match_part(std::string_view glob, std::string_view name) {
  constexpr size_t kLongestGlob = 128;
  glob = base::take(glob, kLongestGlob);
  // By how much of the glob has matched the text that ends here.
  size_t row[kLongestGlob + 1] = {0};
  for (size_t j = 1; j <= glob.size(); ++j) row[j] = row[j - 1] + (glob[j - 1] == '*' ? 0 : 1);
  size_t fewest = row[glob.size()];
  for (const char c : name) {
    size_t diagonal = 0;
    for (size_t j = 1; j <= glob.size(); ++j) {
      const char wanted = glob[j - 1];
      const size_t replaced = diagonal + (wanted == '?' || lower(wanted) == lower(c) ? 0 : 1);
      diagonal = row[j];
      row[j] =
          wanted == '*' ? std::min(row[j], row[j - 1]) : std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
    fewest = std::min(fewest, row[glob.size()]);
  }
  return fewest;
}

}  // namespace

bool NearestName::offer(std::string_view name) {
  const size_t edits = edits_to_match_part(glob_, name);
  if (name.empty() || std::tuple(edits, name.size(), name) >= std::tuple(edits_, name_.size(), name_))
    return false;
  edits_ = edits;
  name_ = name;
  return true;
}

std::string_view nearest(std::string_view word, std::span<const std::string_view> candidates) {
  for (const auto& [start, meant] : kSynonyms) {
    if (edit_distance(base::take(word, start.size()), start) == 0 &&
        std::ranges::count(candidates, meant) != 0)
      return meant;
  }
  std::string_view best;
  size_t best_distance = SIZE_MAX;
  for (const std::string_view candidate : candidates) {
    // An abbreviation is nearer than any misspelling.
    const size_t distance =
        word.size() > 1 && candidate.starts_with(word)
            ? 0
            : edit_distance(base::take(word, kLongestWord), base::take(candidate, kLongestWord));
    if (distance < best_distance) {
      best = candidate;
      best_distance = distance;
    }
  }
  return best;
}

void append_list(base::Message& message, std::span<const std::string_view> candidates) {
  for (size_t i = 0; i < candidates.size(); ++i) {
    if (i != 0) message << (i + 1 == candidates.size() ? " or " : ", ");
    message << candidates[i];
  }
}

void append_choices(base::Message& message, std::string_view word,
                    std::span<const std::string_view> candidates) {
  message << "; expected ";
  append_list(message, candidates);
  message << "; did you mean '" << nearest(word, candidates) << "'?";
}

}  // namespace nexus::options
