#include "profile/text_reader.h"

#include <absl/strings/str_cat.h>

#include "base/strings.h"

namespace nexus::profile {

absl::Status TextReader::feed(std::string_view text) {
  binary_ |= text.find('\0') != std::string_view::npos;
  while (!text.empty()) {
    const size_t end = text.find('\n');
    const std::string_view part = text.substr(0, end);
    if (unfinished_.size() + part.size() > kLongestLine) {
      return absl::ResourceExhaustedError(absl::StrCat(
          "line ", line_number_ + 1, " is longer than the limit of ", kLongestLine >> 20, " MiB"));
    }
    if (end == std::string_view::npos) {
      unfinished_ += part;
      break;
    }
    read_lines(unfinished_.empty() ? part : std::string_view(unfinished_.append(part)), true);
    unfinished_.clear();
    text.remove_prefix(end + 1);
    if (trace_.is_too_large()) return MemoryBudget::error();
  }
  return absl::OkStatus();
}

// A carriage return ends a line too, as in a progress bar.
void TextReader::read_lines(std::string_view text, bool ended) {
  ++line_number_;
  for (size_t end = 0; (end = text.find('\r')) != std::string_view::npos; text.remove_prefix(end + 1)) {
    read_line(text.substr(0, end), true);
  }
  read_line(text, ended);
}

void TextReader::read_line(std::string_view line, bool ended) {
  if (line.starts_with(base::kByteOrderMark)) line.remove_prefix(base::kByteOrderMark.size());
  line = base::trim(line);
  if (line.empty()) return;
  blank_ = false;

  const std::optional<TraceLine> event = parse_trace_line(line);
  if (event && event->time_ns) {
    timed_events_ = true;
    // Without its newline a line may have lost part of its name, unless the duration follows that.
    if ((ended || event->duration_ns) && trace_.read_event(*event, *event->time_ns)) return;
  }
  untimed_events_ |= event.has_value();
  skipped_in_trace_.add(line_number_);
  if (!timed_events_) folded_.read_line(line, line_number_);
}

absl::StatusOr<Reading> TextReader::finish() {
  read_lines(unfinished_, false);
  if (blank_) return empty_input_error();
  if (timed_events_) {
    absl::StatusOr<Profile> profile = trace_.finish();
    if (!profile.ok()) return profile.status();
    if (profile->calls.empty()) return absl::InvalidArgumentError("the trace log has no whole 'enter' line");
    return Reading{.profile = *std::move(profile),
                   .skipped = skipped_in_trace_,
                   .trace = TraceOrigins{trace_.earliest_ns(), 0}};
  }
  if (!binary_) {
    absl::StatusOr<Reading> reading = folded_.finish();
    if (!absl::IsNotFound(reading.status())) return reading;
  }
  if (untimed_events_) {
    return absl::InvalidArgumentError(
        "the trace log has no timestamps; record it with NEXUS_OPTIONS=trace=timestamp");
  }
  return absl::InvalidArgumentError("not a pprof profile, folded stacks or a trace with times");
}

}  // namespace nexus::profile
