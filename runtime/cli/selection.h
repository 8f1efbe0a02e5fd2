// The options with which the reports choose values, samples, frames and source text.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/inputs.h"
#include "profile/profile.h"
#include "report/filter.h"
#include "report/flame_page.h"

namespace nexus::cli {

struct Selection {
  std::string type;
  std::vector<std::string> focus;
  std::vector<std::string> hide;
  std::vector<std::string> labels;  // each is KEY=VALUE
  RangeArguments range;
};

// Appends --type, --focus, --hide, --label, --from, --to and --during.
std::vector<Option> with_selection(std::vector<Option> options, Selection& selection);
absl::StatusOr<TimeRange> range_of(const Selection& selection);

// Reads and sums the files, then filters the sum. It says on stderr which filters matched nothing.
absl::StatusOr<profile::Profile> read_selected(const std::vector<std::string>& paths,
                                               const Selection& selection, const CopyTrace& copy = {});

Option mine_option(bool& mine);

struct SourceArguments {
  std::string folder;
  bool is_left_out = false;
  [[nodiscard]] report::PageSource for_page(const Selection& selection) const {
    return {.is_included = !is_left_out, .folder = folder, .is_type_chosen = !selection.type.empty()};
  }
};

Option source_folder_option(std::string& folder);
Option no_source_option(bool& is_left_out);
// An empty name is no folder, and no error.
absl::Status check_source_folder(const std::string& folder);

}  // namespace nexus::cli
