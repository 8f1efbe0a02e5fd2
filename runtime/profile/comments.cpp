#include "profile/comments.h"

#include <absl/strings/str_cat.h>

#include "base/strings.h"

namespace nexus::profile {
namespace {

constexpr std::string_view kFunctionKey = " function=";

std::optional<uint64_t> number_after(std::string_view fields, std::string_view key) {
  while (!fields.empty()) {
    const std::string_view field = fields.substr(0, fields.find(' '));
    fields.remove_prefix(std::min(field.size() + 1, fields.size()));
    if (field.starts_with(key)) return base::parse_unsigned(field.substr(key.size()));
  }
  return std::nullopt;
}

std::optional<Timing> parse_timing(std::string_view fields) {
  const auto total = number_after(fields, "total_ns=");
  if (!total) return std::nullopt;
  Timing timing;
  timing.total_ns = *total;
  timing.min_ns = number_after(fields, "min_ns=").value_or(0);
  timing.max_ns = number_after(fields, "max_ns=").value_or(0);
  timing.histogram_lost = true;
  const auto p50 = number_after(fields, "p50_ns=");
  const auto p90 = number_after(fields, "p90_ns=");
  const auto p99 = number_after(fields, "p99_ns=");
  if (p50 && p90 && p99) timing.stated = Percentiles{.p50_ns = *p50, .p90_ns = *p90, .p99_ns = *p99};
  return timing;
}

std::optional<Allocations> parse_allocations(std::string_view fields) {
  const auto count = number_after(fields, "allocs=");
  const auto bytes = number_after(fields, "alloc_bytes=");
  if (!count || !bytes) return std::nullopt;
  return Allocations{.count = *count, .bytes = *bytes};
}

}  // namespace

std::string to_comment(const CallStats& stats) {
  std::string line = absl::StrCat("calls=", stats.calls);
  if (stats.kept) absl::StrAppend(&line, " kept=", *stats.kept);
  if (const auto& timing = stats.timing) {
    absl::StrAppend(&line, " total_ns=", timing->total_ns, " min_ns=", timing->min_ns);
    if (const auto ranks = percentiles_of(*timing)) {
      absl::StrAppend(&line, " p50_ns=", ranks->p50_ns, " p90_ns=", ranks->p90_ns, " p99_ns=", ranks->p99_ns);
    }
    absl::StrAppend(&line, " max_ns=", timing->max_ns);
  }
  if (stats.allocations)
    absl::StrAppend(&line, " allocs=", stats.allocations->count, " alloc_bytes=", stats.allocations->bytes);
  if (stats.work) absl::StrAppend(&line, " work=", *stats.work);
  return line.append(kFunctionKey).append(base::printable(stats.function));
}

std::string to_comment(const Sampling& sampling) {
  return absl::StrCat("rate_hz=", sampling.rate_hz, " lost=", sampling.lost);
}

std::optional<CallStats> parse_calls_comment(std::string_view line) {
  const size_t name = line.find(kFunctionKey);
  if (name == std::string_view::npos) return std::nullopt;
  const std::string_view fields = line.substr(0, name);
  const auto calls = number_after(fields, "calls=");
  if (!calls) return std::nullopt;
  return CallStats{.function = std::string(line.substr(name + kFunctionKey.size())),
                   .calls = *calls,
                   .kept = number_after(fields, "kept="),
                   .timing = parse_timing(fields),
                   .allocations = parse_allocations(fields),
                   .work = number_after(fields, "work=")};
}

std::optional<Sampling> parse_sampling_comment(std::string_view line) {
  const auto rate = number_after(line, "rate_hz=");
  const auto lost = number_after(line, "lost=");
  if (!rate || !lost) return std::nullopt;
  return Sampling{.rate_hz = *rate, .lost = *lost};
}

}  // namespace nexus::profile
