#include "profile/span_coding.h"

#include <algorithm>
#include <bit>

namespace nexus::profile {
namespace {

constexpr int64_t kFinestUnitNs = 1'000;
constexpr int64_t kCoarsestUnitNs = 1'000'000'000'000;

size_t varint_size(uint64_t number) { return (static_cast<size_t>(std::bit_width(number | 1)) + 6) / 7; }

size_t coded_size(const Profile& profile, const SpanCoding& coding) {
  constexpr size_t kHeader = 64;
  // The field's tag, and what it may add to the length of the sample's length.
  constexpr size_t kAroundField = 3;
  size_t total = kHeader;
  std::vector<uint64_t> numbers;
  for (const Sample& sample : profile.samples) {
    coding.encode(sample.spans, numbers);
    size_t bytes = 0;
    for (const uint64_t number : numbers) bytes += varint_size(number);
    if (bytes != 0) total += bytes + kAroundField + (2 * varint_size(bytes)) - 1;
  }
  return total;
}

}  // namespace

std::optional<SpanCoding> SpanCoding::choose(const Profile& profile) {
  if (!profile.timeline) return std::nullopt;
  for (int64_t unit_ns = kFinestUnitNs; unit_ns <= kCoarsestUnitNs; unit_ns *= 10) {
    const SpanCoding coding{profile.timeline->covered, unit_ns};
    if (coded_size(profile, coding) <= kMostBytesOfTimes) return coding;
  }
  return std::nullopt;
}

bool SpanCoding::is_valid() const {
  return covered.start_ns >= 0 && covered.start_ns <= covered.end_ns && covered.end_ns <= kLatestTimeNs &&
         unit_ns > 0 && unit_ns <= kCoarsestUnitNs;
}

void SpanCoding::encode(const Spans& spans, std::vector<uint64_t>& numbers) const {
  const auto units_at = [this](int64_t ns) {
    return (std::clamp(ns, covered.start_ns, covered.end_ns) - covered.start_ns) / unit_ns;
  };
  numbers.clear();
  int64_t previous = 0;
  for (const Span& span : spans) {
    const int64_t start = units_at(span.start_ns);
    const int64_t duration = units_at(span.end_ns) - start;
    const bool is_full = span.weight_ns == span.duration_ns() && duration != 0;
    const int64_t weight = is_full ? 0 : std::max<int64_t>((span.weight_ns + (unit_ns / 2)) / unit_ns, 1);
    for (const int64_t number : {start - previous, duration, weight})
      numbers.push_back(static_cast<uint64_t>(number));
    previous = start;
  }
}

std::optional<Spans> SpanCoding::decode(std::span<const uint64_t> numbers) const {
  if (numbers.size() % 3 != 0) return std::nullopt;
  const auto length = static_cast<uint64_t>(covered.duration_ns() / unit_ns);
  const auto ns_of = [this](uint64_t units) { return static_cast<int64_t>(units) * unit_ns; };
  Spans spans;
  spans.reserve(numbers.size() / 3);
  uint64_t start = 0;
  for (size_t index = 0; index < numbers.size(); index += 3) {
    if (numbers[index] > length - start) return std::nullopt;
    start += numbers[index];
    const uint64_t duration = numbers[index + 1];
    const uint64_t weight = numbers[index + 2] != 0 ? numbers[index + 2] : duration;
    if (duration > length - start || weight == 0 || weight > static_cast<uint64_t>(kLatestTimeNs / unit_ns))
      return std::nullopt;
    spans.push_back(
        {covered.start_ns + ns_of(start), covered.start_ns + ns_of(start + duration), ns_of(weight)});
  }
  return spans;
}

}  // namespace nexus::profile
