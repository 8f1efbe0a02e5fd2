#include "report/listing.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <optional>

#include "base/strings.h"
#include "report/filter.h"
#include "report/globs.h"
#include "report/short_name.h"
#include "report/sources.h"
#include "report/summary.h"
#include "report/table.h"
#include "report/totals.h"
#include "report/units.h"
#include "report/whole.h"

namespace nexus::report {
namespace {

class Lister {
 public:
  Lister(const profile::Profile& profile, const profile::FrameTable& table, const std::vector<bool>& wanted,
         const ListingOptions& options)
      : table_(table),
        unit_(profile.sample_types[profile.default_type].unit),
        whole_(whole_of(profile).value()),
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
      // Beside code that has lines, a frame without them is one that Nexus has added to a stack.
      const bool is_added = file == 0 && files_[function.name].size() > 1;
      if (!in_file.lines.empty())
        text += (is_added ? "Time that has no line:\n" : heading(file, in_file.text)) + lines_table(in_file);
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

// Lists the matching functions, the heaviest first. With `of_system`, it lists only the system's or only the others.
std::string list_functions(const profile::Profile& profile, std::string_view glob,
                           const ListingOptions& options, std::optional<bool> of_system) {
  const profile::FrameTable table(profile);
  std::vector<bool> wanted = matching_names(table, glob);
  if (of_system) {
    std::vector<bool> is_system(wanted.size(), true);
    for (const profile::Frame& frame : table.frames()) {
      if (frame.origin != profile::Origin::System) is_system[frame.name] = false;
    }
    for (size_t name = 0; name < wanted.size(); ++name)
      wanted[name] = wanted[name] && is_system[name] == *of_system;
  }
  std::vector<Total> functions = function_totals(profile, table, profile.default_type);
  std::erase_if(functions, [&](const Total& row) { return !wanted[row.name] || !row.has_samples; });
  std::ranges::sort(functions, {}, [&](const Total& row) {
    return std::pair(-std::abs(row.total), std::string_view(table.names()[row.name]));
  });
  Lister lister(profile, table, wanted, options);
  std::string text;
  for (const Total& function : functions) text += lister.list(function);
  return text;
}

// The user's functions come first, and are billed for the system's code whether the glob matches that or not.
std::string list_with_own_code(const profile::Profile& profile, std::string_view glob,
                               const ListingOptions& options) {
  std::string text;
  for (const bool of_system : {false, true}) {
    profile::Profile folded = profile;
    keep_own_code(folded, of_system ? glob : "");
    text += list_functions(folded, glob, options, of_system);
  }
  return text;
}

}  // namespace

absl::StatusOr<std::string> listing(const profile::Profile& profile, std::string_view glob,
                                    const ListingOptions& options) {
  const std::string text = options.mine ? list_with_own_code(profile, glob, options)
                                        : list_functions(profile, glob, options, std::nullopt);
  if (text.empty()) return no_function_matches(profile::FrameTable(profile), glob);
  return summary_lines(profile) + text;
}

}  // namespace nexus::report
