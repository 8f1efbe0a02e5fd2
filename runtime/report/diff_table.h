// What `diff` prints.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/diff.h"
#include "report/gate.h"

namespace nexus::report {

struct DiffOptions {
  size_t rows = 20;                 // of each table; 0: all
  std::optional<std::string> by{};  // also compare the values of this label
  bool shows_times = true;          // the tables have the durations of calls
};

// Markdown tables of the total and the functions that changed most, and of their calls.
std::string diff_table(const Comparison& comparison, const DiffOptions& options);
std::string diff_json(const Comparison& comparison, const DiffOptions& options,
                      const std::vector<Excess>& excesses);

}  // namespace nexus::report
