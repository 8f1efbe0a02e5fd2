#include "profile/folded_reader.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "base/strings.h"
#include "profile/folded_syntax.h"
#include "profile/fractions.h"

namespace nexus::profile {
namespace {

constexpr size_t kBytesPerStack = 256;

// Removes the last word from `text`, and the blanks before it.
std::string_view take_last_word(std::string_view& text) {
  const size_t blank = text.find_last_of(" \t");
  if (blank == std::string_view::npos) return {};
  const std::string_view word = text.substr(blank + 1);
  text = base::trim(text.substr(0, blank));
  return word;
}

bool is_number_like(std::string_view word) {
  return word.find_first_not_of("0123456789+-.,eE") == std::string_view::npos &&
         word.find_first_of("0123456789") != std::string_view::npos;
}

}  // namespace

// Digits past the sixth decimal are rounded.
std::optional<FoldedReader::Count> FoldedReader::parse_count(std::string_view word) {
  const size_t point = std::min(word.find('.'), word.size());
  const std::optional<uint64_t> whole = base::parse_unsigned(word.substr(0, point));
  if (!whole || *whole > kLargestSum) return std::nullopt;
  if (point == word.size()) return Count{.whole = static_cast<int64_t>(*whole)};
  std::string decimals(word.substr(point + 1));
  if (decimals.empty() || !std::ranges::all_of(decimals, base::is_digit)) return std::nullopt;
  decimals.resize(7, '0');
  return Count{.whole = static_cast<int64_t>(*whole), .millionths = (std::stoi(decimals) + 5) / 10};
}

void FoldedReader::note_spelling(std::string_view count, uint64_t line_number) {
  const size_t point = std::min(count.find('.'), count.size());
  const bool has_point = point != count.size();
  (has_point ? has_count_with_point_ : has_count_without_point_) = true;
  point_is_decimal_ |= point > 3 || (has_point && (count.size() != point + 4 || count[0] == '0'));
  if (!has_point || !ambiguous_count_.ok()) return;
  const std::string text(count);
  ambiguous_count_ = absl::InvalidArgumentError(absl::StrCat(
      "line ", line_number, ": the count ", text, " may be a fraction or have a thousands separator; write ",
      text, "0 or ", text.substr(0, point), text.substr(point + 1)));
}

void FoldedReader::read_line(std::string_view line, uint64_t number) {
  if (!status_.ok()) return;
  const std::string_view word = take_last_word(line);
  const std::optional<Count> count = parse_count(word);
  const bool prose = looks_like_prose(line);
  const bool deep = line.find(';') != std::string_view::npos;
  if (!count) {
    skipped_.add(number);
    if (deep && !prose && is_number_like(word)) {
      status_ = absl::InvalidArgumentError(absl::StrCat(
          "line ", number, ": the count ", base::cut_to(word, 40), " is not a plain number below 2^62"));
    }
  } else if (prose || (!deep && count->millionths != 0)) {
    const auto [entry, is_new] = doubtful_.try_emplace(std::string(line));
    if (is_new) budget_.charge(line.size() + kBytesPerStack);
    // The count stops at INT64_MAX, which the sum refuses if the line turns out to be a stack.
    Count& sum = entry->second.count;
    sum.whole = std::min(sum.whole, INT64_MAX - count->whole) + count->whole;
    sum.millionths += count->millionths;
    entry->second.lines.add(number);
  } else {
    add_stack(line, *count);
    note_spelling(word, number);
    deep_stacks_ += deep ? 1 : 0;
    stacks_with_two_counts_ += deep && base::parse_unsigned(take_last_word(line)) ? 1 : 0;
  }
  if (budget_.exceeded()) status_.Update(MemoryBudget::error());
}

void FoldedReader::add_stack(std::string_view stack, Count count) {
  if (!sum_.add(count.whole)) {
    status_.Update(MagnitudeSum::error());
    return;
  }
  has_fractions_ |= count.millionths != 0;
  sample_.values = {count.whole, count.millionths};
  sample_.locations.clear();
  while (!stack.empty() && !budget_.exceeded()) {
    const size_t start = stack.rfind(';') + 1;
    const std::string_view frame = base::trim(stack.substr(start));
    stack = stack.substr(0, start == 0 ? 0 : start - 1);
    if (frame.empty()) continue;
    const bool escaped = frame.find('\\') != std::string_view::npos;
    sample_.locations.push_back(escaped ? locations_.location_of(from_folded_name(frame), budget_)
                                        : locations_.location_of(frame, budget_));
  }
  if (samples_.add(sample_)) budget_.charge((sample_.locations.size() * sizeof(uint32_t)) + kBytesPerStack);
  ++stacks_;
}

void FoldedReader::settle_doubtful_lines() {
  const bool nothing_else = deep_stacks_ == 0 && skipped_.count == 0;
  for (const auto& [stack, doubtful] : doubtful_) {
    const std::string_view root = base::trim(std::string_view(stack).substr(0, stack.find(';')));
    const bool is_like_the_rest = has_count_with_point_ && !looks_like_prose(stack);
    if (is_like_the_rest || (nothing_else && !stack.starts_with('#')) ||
        locations_.names().contains(from_folded_name(root))) {
      add_stack(stack, doubtful.count);
    } else {
      skipped_.add(doubtful.lines.first, doubtful.lines.count);
    }
  }
}

absl::Status FoldedReader::join_counts(Profile& profile) const {
  if (has_fractions_) {
    if (absl::Status status = count_in_millionths(profile); !status.ok()) return status;
  }
  MagnitudeSum sum;
  for (Sample& sample : profile.samples) {
    sample.values = {sample.values[0] + sample.values[1]};
    if (!sum.add(sample.values[0])) return MagnitudeSum::error();
  }
  return absl::OkStatus();
}

absl::StatusOr<Reading> FoldedReader::finish() {
  settle_doubtful_lines();
  if (budget_.exceeded()) status_.Update(MemoryBudget::error());
  if (has_count_without_point_ && !point_is_decimal_) status_.Update(ambiguous_count_);
  if (!status_.ok()) return status_;
  // Any text has a line or two such as "Chapter 1".
  if (deep_stacks_ == 0 && stacks_ <= skipped_.count) return absl::NotFoundError("no folded stacks");
  if (deep_stacks_ > 1 && stacks_with_two_counts_ == deep_stacks_) {
    return absl::InvalidArgumentError(
        "each stack has two counts; give the two profiles to 'nexus diff' instead");
  }
  Reading reading{.profile = {}, .skipped = skipped_};
  reading.profile.sample_types = {{.type = "samples", .unit = "count"}};
  locations_.add_to(reading.profile);
  reading.profile.samples = std::move(samples_).take();
  if (absl::Status status = join_counts(reading.profile); !status.ok()) return status;
  return reading;
}

}  // namespace nexus::profile
