#include "collector/listen/answer.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "base/strings.h"
#include "collector/sinks/profile_builder.h"
#include "collector/sinks/summary.h"
#include "collector/system/log.h"
#include "profile/flaws.h"
#include "report/write_file.h"

namespace nexus::collector {
namespace {

constexpr const char* kBinaryType = "application/octet-stream";

// These are Go's four types and its period, by which scrapers know memory. The peaks of processes would not add up.
void lay_out_as_go_does(profile::Profile& profile) {
  constexpr size_t kTypes = 4;
  profile.sample_types.resize(kTypes);
  for (profile::Sample& sample : profile.samples) sample.values.resize(kTypes);
  profile.period_type = {"space", "bytes"};
  profile.period = 1;
  profile.sampling.reset();
}

}  // namespace

Reply Reply::error(int status, const std::string& cause) {
  return {status, "text/plain; charset=utf-8", base::printable(cause) + "\n"};
}

void Answer::add(Part& part) {
  switch (part.outcome) {
    case Part::Outcome::Refused:
      refusal_ = part.cause;
      return;
    case Part::Outcome::NoMatch:
      no_match_ = part.cause;
      return;
    case Part::Outcome::Missing:
      missing_ = part.cause;
      ++missing_processes_;
      return;
    case Part::Outcome::Recorded:
      break;
  }
  if (query_.kind == Query::Kind::Trace) {
    // Perfetto's files can be joined end to end.
    trace_ += part.trace;
  } else {
    add_profile(part);
  }
  has_recording_ = true;
}

void Answer::add_profile(Part& part) {
  if (!has_recording_) remarks_ = part.delta.remarks;
  end_ns_ = std::max(end_ns_, part.delta.start_ns + part.delta.duration_ns);
  PerfMap perf_map = PerfMap::of_process(part.pid);
  ProfileBuilder builder(part.main_binary, symbolizer_, perf_map);
  profile::Profile profile = builder.apply(part.delta);
  if (!query_.samples_time()) lay_out_as_go_does(profile);
  if (!query_.has_labels) {
    profile.label_sets = {{}};
    for (profile::Sample& sample : profile.samples) sample.label_set = 0;
  }
  if (const absl::Status added = sum_.add(profile); !added.ok()) refusal_ = std::string(added.message());
}

Reply Answer::finish() && {
  if (!refusal_.empty()) return Reply::error(400, refusal_);
  if (!has_recording_ && !no_match_.empty()) return Reply::error(400, no_match_);
  if (!has_recording_) return Reply::error(503, missing_.empty() ? "the program has ended" : missing_);
  if (query_.kind == Query::Kind::Trace) return {200, kBinaryType, std::move(trace_), "trace.pftrace"};
  return std::move(*this).finish_profile();
}

Reply Answer::finish_profile() && {
  if (ended_) add_profile(*ended_);
  profile::Profile profile = std::move(sum_).finish();
  // The processes ran side by side.
  profile.duration_ns = end_ns_ - profile.time_ns;
  profile.other_comments = notes_on(profile, remarks_);
  if (missing_processes_ != 0) {
    profile.other_comments.push_back(
        absl::StrCat(profile::kLacks, missing_processes_, " of the program's processes: ", missing_));
  }
  absl::StatusOr<std::string> body =
      report::render(profile, query_.is_html ? report::Format::Html : report::Format::GzipPprof);
  if (!body.ok()) return Reply::error(500, std::string(body.status().message()));
  if (query_.is_html) return {200, "text/html; charset=utf-8", std::move(*body)};
  return {200, kBinaryType, std::move(*body), "profile.pb.gz"};
}

}  // namespace nexus::collector
