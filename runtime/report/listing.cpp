#include "report/listing.h"

#include <algorithm>
#include <map>

#include "base/strings.h"
#include "report/globs.h"
#include "report/short_name.h"
#include "report/sources.h"
#include "report/summary.h"
#include "report/table.h"
#include "report/totals.h"
#include "report/units.h"

namespace nexus::report {
namespace {

class Lister {
 public:
  Lister(const profile::Profile& profile, const profile::FrameTable& table, const std::vector<bool>& wanted,
         const ListingOptions& options)
      : table_(table),
        unit_(profile.sample_types[profile.default_type].unit),
        whole_(total_of(profile, profile.default_type)),
        colour_(options.colour),
        sources_(options.source_folder) {
    const auto is_wanted = [&](const profile::Frame& frame) -> bool { return wanted[frame.name]; };
    for (const FunctionSource& found : sources_.find(profile, table, is_wanted))
      files_[found.name][found.file].text = found;
    for (const Total& line : line_totals(profile, table, profile.default_type)) {
      if (wanted[line.name]) files_[line.name][line.file].lines[line.line] = line;
    }
  }

  std::string list(const Total& function) {
    const std::string name = short_name(table_.names()[function.name]);
    std::string text = "\n" + (colour_ ? "\x1b[36m" + name + "\x1b[0m" : name) + ": self " +
                       part(function.self) + ", total " + part(function.total) + "\n";
    for (const auto& [file, in_file] : files_[function.name]) {
      if (!in_file.lines.empty()) text += heading(file, in_file.text) + lines_table(in_file);
    }
    return text;
  }

 private:
  struct InFile {
    FunctionSource text;
    std::map<int64_t, Total> lines;
  };

  [[nodiscard]] std::string part(int64_t value) const {
    return format_value(value, unit_) + " (" + format_share(value, whole_) + ")";
  }

  [[nodiscard]] std::string heading(uint32_t file, const FunctionSource& text) const {
    if (file == 0) return "The profile has no file and line for this code. Build it with -g.\n";
    const bool has_note = text.source != nullptr && !text.source->note.empty();
    return base::printable(table_.files()[file]) + (has_note ? " " + text.source->note : "") + "\n";
  }

  [[nodiscard]] std::string lines_table(InFile in_file) const {
    const FunctionSource& text = in_file.text;
    for (int64_t number = text.first_line; number <= text.last_line; ++number)
      in_file.lines.try_emplace(number);
    const auto cell = [&](int64_t value) { return value == 0 ? "." : format_value(value, unit_); };
    Table table = {{"self", "total", "line", ""}};
    for (const auto& [number, line] : in_file.lines) {
      const bool has_text = number >= text.first_line && number <= text.last_line;
      table.push_back({cell(line.self), cell(line.total), number == 0 ? "?" : std::to_string(number),
                       has_text ? text.source->lines[static_cast<size_t>(number - 1)] : ""});
    }
    return to_plain_text(table, false);
  }

  const profile::FrameTable& table_;
  std::string unit_;
  int64_t whole_;
  bool colour_;
  Sources sources_;
  std::map<uint32_t, std::map<uint32_t, InFile>> files_;  // by name, then by file
};

}  // namespace

absl::StatusOr<std::string> listing(const profile::Profile& profile, std::string_view glob,
                                    const ListingOptions& options) {
  const profile::FrameTable table(profile);
  const std::vector<bool> matches = matching_names(table, glob);
  std::vector<Total> functions = function_totals(profile, table, profile.default_type);
  std::erase_if(functions, [&](const Total& row) { return !matches[row.name] || row.total == 0; });
  if (functions.empty()) return no_function_matches(table, glob);
  std::ranges::sort(functions, {}, [&](const Total& row) {
    return std::pair(-row.total, std::string_view(table.names()[row.name]));
  });
  Lister lister(profile, table, matches, options);
  std::string text = summary_lines(profile);
  for (const Total& function : functions) text += lister.list(function);
  return text;
}

}  // namespace nexus::report
