// Values are whole numbers, so the fractional counts that folded stacks may have are held in millionths.
#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "profile/profile.h"

namespace nexus::profile {

constexpr int64_t kMillion = 1'000'000;

// ".25" for 1,250,000, and nothing for a whole number.
std::string decimals_of(uint64_t millionths);
// A value with all its digits, as JSON and folded stacks spell it: "1250000", or "1.25" if it is in millionths.
std::string exact_text(int64_t value, std::string_view unit);

bool has_fractions(const std::vector<ValueType>& types);
// The type that counts of samples have beside fractional ones. Any other type is returned as it is.
ValueType in_millionths(ValueType type);
// Gives the profile's counts of samples that type. It fails, and changes nothing, if they would be too large.
absl::Status count_in_millionths(Profile& profile);

}  // namespace nexus::profile
