#pragma once

#include <string>

#include "report/diff.h"

namespace nexus::report {

// Markdown: the total and the `rows` functions that changed most (0: all), then calls, p50 and p99.
std::string diff_table(const Comparison& comparison, size_t rows);

// "+12.5%", or "new" if there was nothing before.
std::string format_change(double base, double changed);

}  // namespace nexus::report
