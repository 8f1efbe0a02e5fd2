#include "profile/folded_reader.h"

#include <absl/strings/str_cat.h>

#include "base/strings.h"
#include "profile/folded_syntax.h"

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

std::optional<int64_t> parse_count(std::string_view word) {
  // "12.0" is whole; "12.000" could be twelve thousand.
  if (word.ends_with(".0") || word.ends_with(".00")) word = word.substr(0, word.rfind('.'));
  const std::optional<uint64_t> count = base::parse_unsigned(word);
  if (!count || *count > kLargestSum) return std::nullopt;
  return static_cast<int64_t>(*count);
}

bool is_number_like(std::string_view word) {
  return word.find_first_not_of("0123456789+-.,eE") == std::string_view::npos &&
         word.find_first_of("0123456789") != std::string_view::npos;
}

}  // namespace

void FoldedReader::read_line(std::string_view line, uint64_t number) {
  if (!status_.ok()) return;
  const std::string_view word = take_last_word(line);
  const std::optional<int64_t> count = parse_count(word);
  const bool prose = looks_like_prose(line);
  const bool deep = line.find(';') != std::string_view::npos;
  if (!count) {
    skipped_.add(number);
    if (deep && !prose && is_number_like(word)) {
      status_ =
          absl::InvalidArgumentError(absl::StrCat("line ", number, ": the count ", base::cut_to(word, 40),
                                                  " is not a plain whole number below 2^62"));
    }
  } else if (prose) {
    const auto [entry, is_new] = doubtful_.try_emplace(std::string(line));
    if (is_new) budget_.charge(line.size() + kBytesPerStack);
    // The count stops at INT64_MAX, which the sum refuses if the line turns out to be a stack.
    entry->second.count = std::min(entry->second.count, INT64_MAX - *count) + *count;
    entry->second.lines.add(number);
  } else {
    add_stack(line, *count);
    deep_stacks_ += deep ? 1 : 0;
    stacks_with_two_counts_ += deep && base::parse_unsigned(take_last_word(line)) ? 1 : 0;
  }
  if (budget_.exceeded()) status_.Update(MemoryBudget::error());
}

void FoldedReader::add_stack(std::string_view stack, int64_t count) {
  if (!sum_.add(count)) {
    status_.Update(MagnitudeSum::error());
    return;
  }
  sample_.values = {count};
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
    if ((nothing_else && !stack.starts_with('#')) || locations_.names().contains(from_folded_name(root))) {
      add_stack(stack, doubtful.count);
    } else {
      skipped_.add(doubtful.lines.first, doubtful.lines.count);
    }
  }
}

absl::StatusOr<Reading> FoldedReader::finish() {
  settle_doubtful_lines();
  if (budget_.exceeded()) status_.Update(MemoryBudget::error());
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
  return reading;
}

}  // namespace nexus::profile
