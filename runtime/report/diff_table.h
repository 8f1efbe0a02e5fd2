#pragma once

#include <string>

#include "report/diff.h"

namespace nexus::report {

// Markdown tables of the total and the `rows` functions that changed most (0: all), and of their calls.
std::string diff_table(const Comparison& comparison, size_t rows);

}  // namespace nexus::report
