// Rows of text with aligned columns. The first row is the heading.
#pragma once

#include <string>
#include <vector>

namespace nexus::report {

using Table = std::vector<std::vector<std::string>>;

// Text for a terminal. It has numbers, set to the right, and then `text_columns` of text, of which the first is a
// name. A column that is empty in every row takes no room.
std::string to_plain_text(const Table& table, bool colour, size_t text_columns = 1);
// A Markdown table with names in the first `name_columns` columns, then numbers.
std::string to_markdown(const Table& table, size_t name_columns);

}  // namespace nexus::report
