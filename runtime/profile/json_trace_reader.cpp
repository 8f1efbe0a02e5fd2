#include "profile/json_trace_reader.h"

#include <llvm/Support/JSON.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/strings.h"
#include "timeline/json_fields.h"
#include "timeline/stretch.h"

namespace nexus::profile {
namespace {

// The parser recurses, so the depth of what it gets is bounded.
constexpr size_t kDeepestJson = 64;
constexpr size_t kLongestKey = 32;
constexpr size_t kBytesPerThreadOrName = 1024;
constexpr std::string_view kJsonBlanks = " \t\r\n";

std::optional<int64_t> nanoseconds_of(const llvm::json::Object& event, llvm::StringRef key) {
  const std::optional<double> microseconds = event.getNumber(key);
  if (!microseconds || *microseconds < 0 || *microseconds * 1e3 > static_cast<double>(kLatestTraceNs))
    return std::nullopt;
  // Times count from the boot, and a double has too few digits to take the fraction along.
  const double whole = std::floor(*microseconds);
  return (static_cast<int64_t>(whole) * 1'000) + std::llround((*microseconds - whole) * 1e3);
}

}  // namespace

bool looks_like_json_trace(std::string_view head) {
  if (head.starts_with(base::kByteOrderMark)) head.remove_prefix(base::kByteOrderMark.size());
  return base::drop(head, head.find_first_not_of(kJsonBlanks)).starts_with('{') &&
         head.find("\"traceEvents\"") != std::string_view::npos;
}

void JsonTraceReader::refuse(const std::string& cause) {
  status_.Update(absl::InvalidArgumentError("bad JSON trace: " + cause));
}

void JsonTraceReader::read_event(const llvm::json::Object& event) {
  const llvm::StringRef phase = event.getString("ph").value_or("");
  const std::optional<llvm::StringRef> name = event.getString("name");
  const std::optional<int64_t> tid = event.getInteger("tid");
  if (phase == "B" || phase == "E")
    return status_.Update(
        absl::InvalidArgumentError("a JSON trace that Nexus did not write; only its own can be read"));
  if (phase.empty()) return refuse("an event has no phase");
  if (phase != "X" && name != "thread_name") return;
  if (!name || !tid || *tid < 0 || *tid > UINT32_MAX) return refuse("an event has no name or no thread");
  if (phase != "X") {
    const llvm::json::Object* arguments = event.getObject("args");
    if (arguments != nullptr)
      trace_.name_thread(static_cast<uint32_t>(*tid), arguments->getString("name").value_or(""));
    return;
  }
  const std::optional<int64_t> start_ns = nanoseconds_of(event, "ts");
  const std::optional<int64_t> duration_ns = nanoseconds_of(event, "dur");
  if (!start_ns || !duration_ns) return refuse("a call's start or duration is missing or out of range");
  const int64_t earlier_ns = event.getInteger(timeline::kEarlierKey).value_or(-1);
  if (std::cmp_greater(earlier_ns, kLatestTraceNs)) return refuse("a time is too large");
  if (!names_.contains(*name)) budget_.charge(name->size() + kBytesPerThreadOrName);
  std::deque<Slice>& slices = slices_[static_cast<uint32_t>(*tid)];
  budget_.charge(slices.empty() ? kBytesPerThreadOrName : sizeof(Slice));
  slices.push_back({.start_ns = *start_ns,
                    .end_ns = *start_ns + *duration_ns,
                    .earlier_ns = earlier_ns,
                    .name = names_.intern(*name),
                    .order = static_cast<uint32_t>(slices.size()),
                    .suspends = event.getString("cat") == "suspend"});
}

void JsonTraceReader::read_object() {
  llvm::Expected<llvm::json::Value> value = llvm::json::parse(object_);
  if (!value) {
    llvm::consumeError(value.takeError());
    refuse("an event is malformed");
  } else if (key_ == "traceEvents") {
    read_event(*value->getAsObject());
  } else {
    callers_first_ =
        value->getAsObject()->getString(timeline::json::kOrderKey) == timeline::json::kCallersFirst;
  }
  object_.clear();
  object_depth_ = 0;
  if (budget_.exceeded() || trace_.is_too_large()) status_.Update(MemoryBudget::error());
}

void JsonTraceReader::scan_outside_string(char c) {
  if (object_depth_ == 0) {
    const bool among_events = depth_ == 2 && key_ == "traceEvents";
    if (c == '{' && (among_events || (depth_ == 1 && key_ == "otherData"))) {
      object_depth_ = depth_;
      object_ = "{";
    } else if (among_events && c != ',' && c != ']') {
      refuse("an event is malformed");
    } else if (depth_ == 0 && c != '{' && base::kByteOrderMark.find(c) == std::string_view::npos) {
      return refuse("other text follows it");
    }
  }
  if (c == '"') in_string_ = true;
  if (c == '"' && depth_ == 1) key_.clear();
  if ((c == '{' || c == '[') && ++depth_ > kDeepestJson) refuse("it is nested deeper than the limit of 64");
  if ((c == '}' || c == ']') && --depth_ == object_depth_ && object_depth_ != 0) read_object();
}

void JsonTraceReader::scan(char c) {
  if (object_depth_ != 0) object_ += c;
  if (object_.size() > kLargestRecord) {
    refuse("an event is larger than the limit of 4 MiB");
  } else if (in_string_) {
    in_string_ = c != '"' || after_backslash_;
    after_backslash_ = c == '\\' && !after_backslash_;
    if (in_string_ && depth_ == 1 && key_.size() < kLongestKey) key_ += c;
  } else if (c != ' ' && c != '\n' && c != '\r' && c != '\t') {
    scan_outside_string(c);
  }
}

absl::Status JsonTraceReader::feed(std::string_view text) {
  for (size_t at = 0; at < text.size() && status_.ok(); ++at) scan(text[at]);
  return status_;
}

void JsonTraceReader::replay(uint32_t tid, std::deque<Slice>& slices) {
  // Of two calls with the same times, only their order in the file says which is the caller.
  std::ranges::sort(slices, {}, [&](const Slice& slice) {
    return std::tuple(slice.start_ns, -slice.end_ns, callers_first_ ? slice.order : ~slice.order);
  });
  std::vector<Slice> open;
  int64_t now_ns = 0;
  const auto end_innermost = [&] {
    now_ns = std::max(now_ns, open.back().end_ns);
    const int64_t earlier_ns = open.back().earlier_ns;
    trace_.end_slice(tid, now_ns, open.back().suspends,
                     earlier_ns >= 0 ? std::optional(earlier_ns) : std::nullopt);
    open.pop_back();
  };
  for (Slice& slice : slices) {
    // After months of uptime a time may be off by a nanosecond or two, so a call's middle decides where it lies.
    const int64_t middle_ns = slice.start_ns + ((slice.end_ns - slice.start_ns + 1) / 2);
    while (!open.empty() && open.back().end_ns < middle_ns) end_innermost();
    if (!open.empty()) slice.end_ns = std::min(slice.end_ns, open.back().end_ns);
    now_ns = std::max(now_ns, slice.start_ns);
    trace_.begin_slice(tid, names_.strings()[slice.name], now_ns);
    open.push_back(slice);
    if (trace_.is_too_large()) return;
  }
  while (!open.empty()) end_innermost();
}

absl::StatusOr<Reading> JsonTraceReader::finish() {
  if (depth_ != 0) refuse("it is cut short");
  if (!status_.ok()) return status_;
  for (auto& [tid, slices] : slices_) {
    replay(tid, slices);
    if (trace_.is_too_large()) return MemoryBudget::error();
  }
  return trace_.finish_slices();
}

}  // namespace nexus::profile
