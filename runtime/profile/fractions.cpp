#include "profile/fractions.h"

#include <algorithm>

#include "profile/input_limits.h"

namespace nexus::profile {

std::string decimals_of(uint64_t millionths) {
  std::string text = std::to_string(kMillion + (millionths % kMillion));
  text[0] = '.';
  text.resize(text.find_last_not_of('0') + 1);
  return text == "." ? "" : text;
}

std::string exact_text(int64_t value, std::string_view unit) {
  if (unit != kMillionths) return std::to_string(value);
  const auto bits = static_cast<uint64_t>(value);
  const uint64_t magnitude = value < 0 ? -bits : bits;
  return (value < 0 ? "-" : "") + std::to_string(magnitude / kMillion) + decimals_of(magnitude);
}

bool has_fractions(const std::vector<ValueType>& types) {
  return std::ranges::find(types, kMillionths, &ValueType::unit) != types.end();
}

ValueType in_millionths(ValueType type) {
  if (type.type == "samples" && type.unit == "count") type.unit = kMillionths;
  return type;
}

absl::Status count_in_millionths(Profile& profile) {
  const std::optional<size_t> type = sample_count_type(profile);
  if (!type || profile.sample_types[*type].unit != "count") return absl::OkStatus();
  MagnitudeSum sum;
  for (const Sample& sample : profile.samples) {
    int64_t millionths = 0;
    if (__builtin_mul_overflow(sample.values[*type], kMillion, &millionths) || !sum.add(millionths))
      return absl::OutOfRangeError("the counts add up to 2^62 millionths or more");
  }
  for (Sample& sample : profile.samples) sample.values[*type] *= kMillion;
  profile.sample_types[*type] = in_millionths(profile.sample_types[*type]);
  return absl::OkStatus();
}

}  // namespace nexus::profile
