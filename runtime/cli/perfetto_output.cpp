#include "cli/perfetto_output.h"

#include <fcntl.h>
#include <sys/mman.h>

#include "base/replace_file.h"
#include "base/streams.h"
#include "base/text.h"
#include "cli/inputs.h"
#include "profile/read_file.h"
#include "report/tracks.h"

namespace nexus::cli {
namespace {

// A trace writer needs a descriptor, and the file must be replaced whole.
class PerfettoBytes {
 public:
  // `profile` tells what the process is called.
  profile::SliceWriter& open(const profile::Profile& profile) {
    writer_ = timeline::make_trace_writer(
        {fcntl(memory_.get(), F_DUPFD_CLOEXEC, 0), "the trace.pftrace", report::lowest_tid(profile),
         profile.mappings.empty() ? "" : base::file_name(profile.mappings[0].file)});
    return slices_.emplace(*writer_);
  }
  [[nodiscard]] bool is_open() const { return writer_ != nullptr; }
  absl::Status save(const std::string& path) {
    const absl::Status status = writer_->finish();
    return status.ok() ? base::replace_file(path, {base::read_whole(memory_.get())}) : status;
  }

 private:
  base::Descriptor memory_{memfd_create("trace", MFD_CLOEXEC)};
  std::unique_ptr<timeline::TraceWriter> writer_;
  std::optional<profile::SliceWriter> slices_;
};

absl::Status check_has_tracks(const profile::Profile& profile) {
  absl::Status status = check_has_times(profile, "a .pftrace file");
  const profile::ValueType& type = profile.sample_types[profile.default_type];
  if (!status.ok() || type.unit == "nanoseconds") return status;
  return absl::InvalidArgumentError(type.type +
                                    " is no time, which a .pftrace file needs; choose another --type");
}

}  // namespace

absl::Status convert_to_perfetto(const std::vector<std::string>& paths, const Selection& selection,
                                 const std::string& output) {
  PerfettoBytes bytes;
  const bool has_filter = !selection.focus.empty() || !selection.hide.empty() || !selection.labels.empty();
  const auto copy_trace = [&](const profile::Profile& whole) -> absl::StatusOr<profile::SliceWriter*> {
    if (paths.size() == 1 && !has_filter) return &bytes.open(whole);
    return absl::InvalidArgumentError(
        "a trace goes into a .pftrace file only by itself, and without --focus, --hide or --label; cat joins "
        "such files");
  };
  const absl::StatusOr<profile::Profile> sum = read_selected(paths, selection, copy_trace);
  if (!sum.ok()) return sum.status();
  if (!bytes.is_open()) {
    if (const absl::Status status = check_has_tracks(*sum); !status.ok())
      return profile::about_file(describe_inputs(paths), status);
    report::write_tracks(*sum, bytes.open(*sum));
  }
  return bytes.save(output);
}

}  // namespace nexus::cli
