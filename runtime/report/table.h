// Rows of text with aligned columns. The first row is the heading.
#pragma once

#include <string>
#include <vector>

namespace nexus::report {

using Table = std::vector<std::vector<std::string>>;

// For a terminal: numbers to the right, and a name in the last column.
std::string to_plain_text(const Table& table, bool colour);
// Names in the first `name_columns` columns, then numbers.
std::string to_markdown(const Table& table, size_t name_columns);

}  // namespace nexus::report
