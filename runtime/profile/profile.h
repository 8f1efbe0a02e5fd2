// The profile model that every reader fills and every writer and report reads.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profile/call_stats.h"
#include "profile/times.h"

namespace nexus::profile {

struct ValueType {
  std::string type;  // "cpu"
  std::string unit;  // "nanoseconds"
  bool operator==(const ValueType&) const = default;
};

// The unit of counts that have fractions.
constexpr std::string_view kMillionths = "millionths";

struct Mapping {
  uint64_t start = 0;
  uint64_t limit = 0;
  uint64_t offset = 0;
  std::string file;
  std::string build_id;
  bool symbolized = true;  // if not, pprof looks for the file to name its addresses
  bool operator==(const Mapping&) const = default;
};

struct Function {
  std::string name;
  std::string system_name;
  std::string file;
  int64_t start_line = 0;
  bool operator==(const Function&) const = default;
};

// Some producers fill in only the name that the linker knows.
inline const std::string& name_of(const Function& function) {
  return function.name.empty() ? function.system_name : function.name;
}

struct Line {
  uint32_t function = 0;  // index into Profile::functions
  int64_t number = 0;
  auto operator<=>(const Line&) const = default;
};

struct Location {
  std::optional<uint32_t> mapping;  // index into Profile::mappings
  uint64_t address = 0;
  std::vector<Line> lines;  // the innermost inlined function first; empty if the address has no name
  bool operator==(const Location&) const = default;
};

// A label has either text or a number.
struct Label {
  std::string key;
  std::string text;
  std::optional<int64_t> number;
  std::string unit;
  auto operator<=>(const Label&) const = default;
};

// Null if there is none with that key.
inline const Label* find_label(const std::vector<Label>& labels, std::string_view key) {
  for (const Label& label : labels) {
    if (label.key == key) return &label;
  }
  return nullptr;
}

// Whether the labels are those of time in which the thread did not run.
inline bool is_blocked(const std::vector<Label>& labels) {
  const Label* state = find_label(labels, "state");
  return state != nullptr && state->text == "blocked";
}

struct Sample {
  std::vector<uint32_t> locations;  // indices into Profile::locations, leaf first
  std::vector<int64_t> values;      // one per sample type
  uint32_t label_set = 0;           // index into Profile::label_sets
  Spans spans{};                    // empty unless the profile has a timeline
  bool operator==(const Sample&) const = default;
  [[nodiscard]] bool is_empty() const { return std::ranges::count(values, 0) == std::ssize(values); }
};

struct Sampling {
  uint64_t rate_hz = 0;  // the rate reached
  uint64_t lost = 0;
  bool operator==(const Sampling&) const = default;
};

struct Profile {
  std::vector<ValueType> sample_types;
  size_t default_type = 0;  // index into sample_types
  ValueType period_type;
  int64_t period = 0;
  int64_t time_ns = 0;  // since the epoch
  int64_t duration_ns = 0;
  std::optional<Timeline> timeline;

  std::vector<Mapping> mappings;  // the main binary first
  std::vector<Function> functions;
  std::vector<Location> locations;
  std::vector<std::vector<Label>> label_sets = {{}};  // the first is empty
  std::vector<Sample> samples;

  // A pprof file holds the calls and the sampling as comments.
  std::vector<CallStats> calls;
  std::optional<Sampling> sampling;
  std::vector<std::string> other_comments;

  bool operator==(const Profile&) const = default;
};

// The index of the sample type that counts samples. Fractional counts are weights, and not numbers of samples.
inline std::optional<size_t> sample_count_type(const Profile& profile) {
  for (size_t type = 0; type < profile.sample_types.size(); ++type) {
    const ValueType& candidate = profile.sample_types[type];
    if (candidate.type == "samples" && candidate.unit != kMillionths) return type;
  }
  return std::nullopt;
}

inline int64_t total_of(const Profile& profile, size_t type) {
  int64_t total = 0;
  for (const Sample& sample : profile.samples) total += sample.values[type];
  return total;
}

}  // namespace nexus::profile
