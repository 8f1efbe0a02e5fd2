// A profile by the values of one label, for `top --by` and `diff --by`.
#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profile/profile.h"

namespace nexus::report {

// What the rows of a key are made of. The function is empty for a label that only samples have.
struct FunctionAndValue {
  std::string function;
  std::string value;
  auto operator<=>(const FunctionAndValue&) const = default;
};

// The functions whose calls have the key.
std::vector<std::string> functions_with_key(std::span<const profile::CallStats> calls,
                                            const std::string& key);

// The sums of each sample type. With `functions`, a sample counts for those of them that it was taken in.
std::map<FunctionAndValue, std::vector<int64_t>> sums_by_value(const profile::Profile& profile,
                                                               const std::string& key,
                                                               const std::vector<std::string>& functions);

// Fails, with the nearest key, if neither the samples nor the calls have this one.
absl::Status check_key(const profile::Profile& profile, std::span<const profile::CallStats> calls,
                       const std::string& key);

struct ValueRow {
  FunctionAndValue name;
  const profile::CallGroup* calls = nullptr;  // in the profile; null for a label that only samples have
  int64_t sampled = 0;                        // of the default type
};
// The heaviest first.
std::vector<ValueRow> value_rows(const profile::Profile& profile, const std::string& key);

// A value for a cell of a table, in which an empty one would look like none.
std::string shown_value(const std::string& value);

}  // namespace nexus::report
