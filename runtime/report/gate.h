// The limits of `diff --fail-above`.
#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "report/diff.h"

namespace nexus::report {

struct Gate {
  std::string measure;
  std::optional<std::string> glob;
  double percent = 0;
  std::string limit;  // the percentage as it was typed, with its sign
};

// "MEASURE=5%", "MEASURE@GLOB=5%", or "5%" for the total.
absl::StatusOr<Gate> parse_gate(std::string_view text);

struct Excess {
  std::string message;
  bool is_noise = false;  // then it fails no check; only repeated runs can tell
  std::string measure;
  std::string function;  // empty for the whole profile
  double limit_percent = 0;
  Runs runs;
};

// What grew by more than the gate allows. Each function that matches is held to the limit by itself. It is an
// error if none has the measure on both sides, since such a check could never fail.
absl::StatusOr<std::vector<Excess>> check_gate(const Gate& gate, const Comparison& comparison);

}  // namespace nexus::report
