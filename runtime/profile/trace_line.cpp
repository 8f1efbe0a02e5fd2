#include "profile/trace_line.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/label_text.h"
#include "base/strings.h"
#include "base/units.h"
#include "profile/input_limits.h"

namespace nexus::profile {
namespace {

using Kind = TraceLine::Kind;

constexpr std::pair<std::string_view, Kind> kVerbs[] = {{"enter", Kind::Enter},
                                                        {"exit", Kind::Exit},
                                                        {"throw", Kind::Exit},
                                                        {"resume", Kind::Resume},
                                                        {"suspend", Kind::Suspend}};

// Removes "[NUMBER]" and the blanks after it from `text`, and gives NUMBER.
std::string_view take_bracketed(std::string_view& text) {
  if (!text.starts_with('[')) return {};
  size_t end = 1;
  while (end < text.size() && ((text[end] >= '0' && text[end] <= '9') || text[end] == '.')) ++end;
  if (end == text.size() || text[end] != ']') return {};
  const std::string_view number = text.substr(1, end - 1);
  text = base::trim(text.substr(end + 1));
  return number;
}

std::optional<int64_t> parse_seconds(std::string_view text) {
  constexpr size_t kDecimals = 9;
  constexpr uint64_t kLatest = 1'000'000'000;
  const size_t point = text.find('.');
  if (point == std::string_view::npos || text.size() - point - 1 > kDecimals) return std::nullopt;
  const std::optional<uint64_t> seconds = base::parse_unsigned(text.substr(0, point));
  std::optional<uint64_t> fraction = base::parse_unsigned(text.substr(point + 1));
  if (!seconds || !fraction || *seconds > kLatest) return std::nullopt;
  for (size_t digits = text.size() - point - 1; digits < kDecimals; ++digits) *fraction *= 10;
  return static_cast<int64_t>((*seconds * 1'000'000'000) + *fraction);
}

// Removes " (1.237ms)" from the end of `name`.
std::optional<int64_t> take_duration(std::string_view& name) {
  const size_t open = name.rfind('(');
  if (!name.ends_with("s)") || open == std::string_view::npos) return std::nullopt;
  if (name[open + 1] < '0' || name[open + 1] > '9') return std::nullopt;
  const std::string_view text = name.substr(open + 1, name.size() - open - 2);
  name = base::trim(name.substr(0, open));
  const size_t symbol = text.find_first_not_of("0123456789.");
  const auto* unit = std::ranges::find(base::kTimeUnits, text.substr(symbol), &base::Unit::symbol);
  double amount = 0;
  if (unit == std::end(base::kTimeUnits) || !absl::SimpleAtod({text.data(), symbol}, &amount)) return 0;
  return std::llround(
      std::min(amount * static_cast<double>(unit->size), static_cast<double>(kLatestTraceNs)));
}

std::optional<TraceLine> parse_event(std::string_view text) {
  const std::optional<uint64_t> tid = base::parse_unsigned(take_bracketed(text));
  if (!tid || *tid > UINT32_MAX) return std::nullopt;
  TraceLine event;
  event.tid = static_cast<uint32_t>(*tid);
  if (text.starts_with('[')) {
    event.time_ns = parse_seconds(take_bracketed(text));
    if (!event.time_ns) return std::nullopt;
  }
  for (const auto& [verb, kind] : kVerbs) {
    if (!text.starts_with(verb)) continue;
    event.kind = kind;
    event.name = base::trim(text.substr(verb.size()));
    if (event.name.size() + verb.size() == text.size()) return std::nullopt;
    if (kind == Kind::Enter || kind == Kind::Resume)
      event.name = event.name.substr(0, event.name.find(base::kBeforeLabels));
    if (kind != Kind::Enter) event.duration_ns = take_duration(event.name);
    if (!event.name.empty()) return event;
    break;
  }
  return std::nullopt;
}

}  // namespace

std::optional<TraceLine> parse_trace_line(std::string_view line) {
  for (size_t at = line.find('['); at != std::string_view::npos; at = line.find('[', at + 1)) {
    if (const std::optional<TraceLine> event = parse_event(line.substr(at))) return event;
  }
  return std::nullopt;
}

}  // namespace nexus::profile
