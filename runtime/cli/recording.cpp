#include "cli/recording.h"

#include <absl/strings/str_cat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <memory>

#include "base/system.h"
#include "cli/console.h"
#include "options/environment.h"
#include "profile/memory_types.h"
#include "report/top.h"

namespace nexus::cli {
namespace {

std::string tables_of(profile::Profile profile, size_t first_type) {
  profile.default_type = first_type;
  const report::TopOptions options{.rows = 10, .mine = true, .colour = use_colour(STDERR_FILENO)};
  std::string text = report::top_table(profile, options);
  for (const auto& [name, heading] : {std::pair("alloc_space", "\nAllocated:"), {"work", "\nWork:"}}) {
    const std::optional<size_t> type = profile::find_type(profile, name);
    if (!type) continue;
    profile.default_type = *type;
    if (const std::string table = report::hottest_table(profile, options); !table.empty())
      text += heading + table;
  }
  return text;
}

}  // namespace

options::Settings settings_in(std::string_view options) {
  const auto environment = std::make_unique<options::Environment>();
  environment->read(options, [](std::string_view) {});
  options::Settings settings;
  environment->apply(settings);
  return settings;
}

absl::Status check_writable(const std::string& output) {
  namespace fs = std::filesystem;
  std::error_code error;
  fs::path existing = fs::absolute(output, error);
  if (fs::is_directory(existing, error))
    return absl::InvalidArgumentError(output + ": cannot write: it is a folder");
  while (!fs::exists(existing, error) && existing.has_relative_path()) existing = existing.parent_path();
  if (access(existing.c_str(), W_OK) == 0) return absl::OkStatus();
  return absl::InvalidArgumentError(output + ": cannot write: " + std::strerror(errno));
}

void add_note_on_missing_time(const profile::Profile& profile, uint64_t cpu_ns, const char* unsampled,
                              std::vector<std::string>& notes) {
  constexpr uint64_t kLeastMissing = 50 * base::kMillisecond;
  const auto profiled_ns = static_cast<uint64_t>(profile::total_of(profile, 1));
  if (cpu_ns < profiled_ns + std::max(kLeastMissing, cpu_ns / 20)) return;
  notes.push_back(absl::StrCat(100 * (cpu_ns - profiled_ns) / cpu_ns,
                               "% of the program's CPU time is not in the profile; ", unsampled,
                               " not sampled"));
}

absl::Status report_recording(const profile::Profile& profile, const std::vector<std::string>& notes,
                              const ReportPlan& plan) {
  profile::Profile written = profile;
  const report::Format format = report::format_of(plan.output);
  if (plan.shows_work && format != report::Format::Pprof && format != report::Format::GzipPprof)
    written.default_type = profile::find_type(profile, profile::kWork).value_or(profile.default_type);
  if (absl::Status status = report::write_file(written, plan.output, plan.title, plan.source); !status.ok())
    return status;
  // Stdout is the program's.
  print_aside("\n" + tables_of(std::move(written), profile.default_type));
  for (const std::string& text : notes) note(text);
  note("wrote " + plan.output);
  return absl::OkStatus();
}

}  // namespace nexus::cli
