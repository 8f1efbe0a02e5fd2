#include "report/table.h"

#include <algorithm>

#include "base/strings.h"

namespace nexus::report {
namespace {

// One very long name should not stretch every row.
constexpr size_t kWidestColumn = 60;

std::vector<size_t> column_widths(const Table& table) {
  std::vector<size_t> widths(table[0].size());
  for (const auto& row : table) {
    for (size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::clamp(base::column_width(row[column]), widths[column], kWidestColumn);
    }
  }
  return widths;
}

std::string padding(const std::string& cell, size_t width) {
  std::string spaces(width - std::min(width, base::column_width(cell)), ' ');
  return spaces;
}

}  // namespace

std::string to_plain_text(const Table& table, bool colour, size_t text_columns) {
  const std::vector<size_t> widths = column_widths(table);
  const size_t name_column = widths.size() - text_columns;
  std::string text;
  for (const auto& row : table) {
    const bool bold = colour && &row == table.data();
    std::string line;
    for (size_t column = 0; column < row.size(); ++column) {
      if (widths[column] == 0) continue;
      const std::string spaces = padding(row[column], widths[column]);
      const bool coloured = colour && !bold && column == name_column;
      const std::string cell = coloured ? "\x1b[36m" + row[column] + "\x1b[0m" : row[column];
      line.append(column < name_column ? spaces + cell : cell + spaces).append("  ");
    }
    line.resize(line.find_last_not_of(' ') + 1);
    text.append(bold ? "\x1b[1m" + line + "\x1b[0m" : line).append("\n");
  }
  return text;
}

std::string to_markdown(const Table& table, size_t name_columns) {
  const std::vector<size_t> widths = column_widths(table);
  std::string text;
  for (const auto& row : table) {
    for (size_t column = 0; column < row.size(); ++column) {
      const std::string spaces = padding(row[column], widths[column]);
      text.append("| ")
          .append(column < name_columns ? row[column] + spaces : spaces + row[column])
          .append(" ");
    }
    text += "|\n";
    if (&row != table.data()) continue;
    for (size_t column = 0; column < row.size(); ++column) {
      text.append("|").append(widths[column] + 1, '-').append(column < name_columns ? "-" : ":");
    }
    text += "|\n";
  }
  return text;
}

}  // namespace nexus::report
