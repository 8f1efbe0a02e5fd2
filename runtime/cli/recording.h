// What `run` and `attach` do before and after they record.
#pragma once

#include <absl/status/status.h>

#include <string>
#include <string_view>
#include <vector>

#include "options/settings.h"
#include "profile/profile.h"
#include "report/write_file.h"

namespace nexus::cli {

// What NEXUS_OPTIONS sets for the whole process. Its mistakes are left to a program's own runtime to warn of, and its paths are not valid.
options::Settings settings_in(std::string_view options);

// Better now than after a long run.
absl::Status check_writable(const std::string& output);

struct ReportPlan {
  std::string output;
  std::string title;
  report::PageSource source;
  bool shows_work = false;  // a flame graph opens on the work, and folded stacks hold it
};

// No collector can tell of a process that never had one, but the kernel can. `unsampled` names those, with its verb.
void add_note_on_missing_time(const profile::Profile& profile, uint64_t cpu_ns, const char* unsampled,
                              std::vector<std::string>& notes);

// Writes the output, and tells the hottest functions and the notes on stderr.
absl::Status report_recording(const profile::Profile& profile, const std::vector<std::string>& notes,
                              const ReportPlan& plan);

}  // namespace nexus::cli
