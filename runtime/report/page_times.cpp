#include "report/page_times.h"

#include <algorithm>
#include <numeric>

#include "base/strings.h"
#include "profile/span_coding.h"
#include "profile/thread_state.h"
#include "profile/time_range.h"
#include "report/calls_json.h"

namespace nexus::report {
namespace {

// The longest unit that keeps every time exact, so that a range has the same values in the page as in `top`.
int64_t exact_unit_ns(const profile::Profile& profile, profile::Interval covered) {
  int64_t unit_ns = 0;
  for (const profile::Sample& sample : profile.samples) {
    for (const profile::Span& span : sample.spans) {
      for (const int64_t ns : {span.start_ns - covered.start_ns, span.duration_ns(), span.weight_ns})
        unit_ns = std::gcd(unit_ns, ns);
    }
  }
  return std::max<int64_t>(unit_ns, 1);
}

void append_digits(std::string& text, uint64_t number) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  constexpr uint64_t kMore = 32;
  for (; number >= kMore; number /= kMore) text += kDigits[kMore + (number % kMore)];
  text += kDigits[number];
}

void write_spans(llvm::json::OStream& json, const profile::Profile& profile, const profile::FrameTable& table,
                 std::span<const profile::Sample* const> samples, profile::Interval covered) {
  const profile::SpanCoding coding{covered, exact_unit_ns(profile, covered)};
  std::string text;
  size_t count = 0;
  std::vector<uint32_t> stack;
  std::vector<uint64_t> numbers;
  for (const profile::Sample* sample : samples) {
    table.frames_of(*sample, stack);
    append_digits(text, static_cast<uint64_t>(state_of(table, stack, profile.label_sets[sample->label_set])));
    append_digits(text, sample->spans.size());
    coding.encode(sample->spans, numbers);
    for (const uint64_t number : numbers) append_digits(text, number);
    count += sample->spans.size();
  }
  json.attribute("count", count);
  json.attribute("unit", coding.unit_ns);
  json.attribute("spans", llvm::StringRef(text));
}

void write_timed_call(llvm::json::OStream& json, const profile::RankedCall& ranked, int64_t origin_ns) {
  const profile::Interval interval = interval_of(ranked.call);
  json.attribute("function", base::printable(ranked.function));
  json.attribute("rank", ranked.rank);
  json.attribute("from", interval.start_ns - origin_ns);
  json.attribute("to", interval.end_ns - origin_ns);
  write_thread_and_inputs(json, ranked.call);
}

}  // namespace

void write_sample_times(llvm::json::OStream& json, const profile::Profile& profile,
                        const profile::FrameTable& table, std::span<const profile::Sample* const> samples) {
  if (!profile.timeline) return;
  const profile::Interval covered = profile.timeline->covered;
  const int64_t origin_ns = std::clamp<int64_t>(profile.time_ns, 0, profile::kLatestTimeNs);
  json.attributeObject("times", [&] {
    json.attribute("from", covered.start_ns - origin_ns);
    json.attribute("to", covered.end_ns - origin_ns);
    json.attributeArray("types", [&] {
      for (size_t type = 0; type < profile.sample_types.size(); ++type) {
        if (has_times(profile, type)) json.value(type);
      }
    });
    write_spans(json, profile, table, samples, covered);
    json.attributeArray("calls", [&] {
      for (const profile::RankedCall& call : slowest_calls(profile))
        json.object([&] { write_timed_call(json, call, origin_ns); });
    });
  });
}

}  // namespace nexus::report
