#include "collector/listen/answer.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "base/strings.h"
#include "collector/sinks/profile_builder.h"
#include "collector/sinks/summary.h"
#include "options/glob.h"
#include "profile/flaws.h"
#include "profile/unused.h"
#include "report/write_file.h"

namespace nexus::collector {
namespace {

constexpr const char* kBinaryType = "application/octet-stream";

// A row may have the labels `function` and `scope` of several calls. Those of the innermost that matches stay.
void choose_function(SumTable& table, const std::string& glob) {
  const auto is_of_call = [](const profile::Label& label) {
    return label.key == "function" || label.key == "scope";
  };
  for (Labels& labels : table.label_sets) {
    const auto end = std::ranges::find_if_not(labels, is_of_call);
    auto chosen = labels.begin();
    while (chosen != end && !glob.empty() && !options::glob_matches(glob, chosen->text)) chosen += 2;
    if (chosen != end) labels.erase(chosen + 2, end);
    labels.erase(labels.begin(), chosen);
  }
  if (glob.empty()) return;
  std::erase_if(table.rows, [&](const profile::Sample& row) {
    return std::ranges::none_of(table.label_sets[row.label_set], is_of_call);
  });
}

void drop_labels(Snapshot& snapshot) {
  std::ranges::fill(snapshot.sums.label_sets, Labels());
  for (profile::CallStats& stats : snapshot.header.calls) {
    stats.by_label.clear();
    stats.by_size.clear();
  }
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
  if (!std::exchange(has_recording_, true)) remarks_ = part.snapshot.remarks;
  // Perfetto's files can be joined end to end.
  trace_ += part.trace;
  if (query_.kind == Query::Kind::Trace) return;
  end_ns_ = std::max(end_ns_, part.snapshot.header.time_ns + part.snapshot.header.duration_ns);
  const profile::Profile header = of_ended_.rows.empty() ? profile::Profile() : part.snapshot.header;
  add_profile(part.main_binary, std::move(part.snapshot));
  if (!of_ended_.rows.empty()) add_profile(part.main_binary, {std::exchange(of_ended_, {}), header, {}});
}

void Answer::add_profile(const Binary* main_binary, Snapshot snapshot) {
  if (!query_.samples_time()) choose_function(snapshot.sums, query_.glob);
  if (query_.kind == Query::Kind::Heap) snapshot.header.default_type = kBytesInUse - kAllocatedObjects;
  if (!query_.has_labels) drop_labels(snapshot);
  // Scrapers pair the samples of two answers by their addresses.
  ProfileBuilder builder(main_binary, symbolizer_, true);
  if (const absl::Status added = sum_.add(builder.build(std::move(snapshot))); !added.ok())
    refusal_ = std::string(added.message());
}

Reply Answer::finish() && {
  if (!refusal_.empty()) return Reply::error(400, refusal_);
  if (!has_recording_ && !no_match_.empty()) return Reply::error(400, no_match_);
  if (!has_recording_) return Reply::error(503, missing_.empty() ? "the program has ended" : missing_);
  if (query_.kind == Query::Kind::Trace) return {200, kBinaryType, std::move(trace_), "trace.pftrace"};
  return std::move(*this).finish_profile();
}

Reply Answer::finish_profile() && {
  profile::Profile profile = std::move(sum_).finish();
  std::erase_if(profile.samples, [](const profile::Sample& sample) { return sample.is_empty(); });
  profile::drop_unused(profile);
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
