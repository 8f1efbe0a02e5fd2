// Rows of text with aligned columns. The first row is the heading.
#pragma once

#include <string>
#include <vector>

namespace nexus::report {

using Table = std::vector<std::vector<std::string>>;

// Text for a terminal. The last column is a name, and the others are numbers, set to the right.
std::string to_plain_text(const Table& table, bool colour);
// A Markdown table with names in the first `name_columns` columns, then numbers.
std::string to_markdown(const Table& table, size_t name_columns);

}  // namespace nexus::report
