// Chrome's trace JSON: one complete ("X") event per call. A caller comes before its callees, since viewers go by
// that where their times are equal. Its event is known only when it ends, so a long call gets a gap to fill then.
#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>
#include <llvm/Support/JSON.h>

#include <algorithm>

#include "timeline/decimal.h"
#include "timeline/format_writer.h"
#include "timeline/json_fields.h"
#include "timeline/stretch.h"

namespace nexus::timeline {
namespace {

// The most bytes that an event takes, without its name and ids.
constexpr size_t kLongestFrame = 72;
// What a stretch of a coroutine adds to that. The first does not know at its start that it will add a 0.
constexpr size_t kLongestStretch = 36;
constexpr size_t kFirstStretch = 15;

std::string json_string(std::string_view name) {
  std::string text;
  llvm::raw_string_ostream(text) << llvm::json::Value(base::printable(name));
  return text;
}

// What takes the place of an event's last brace.
std::string args_and_end(const Arguments& arguments) {
  std::string text = R"(,"args":{)";
  for (const Argument& argument : arguments) {
    absl::StrAppend(&text, &argument != arguments.data() ? "," : "", json_string(argument.key), ":",
                    argument.number ? absl::StrCat(*argument.number) : json_string(argument.text));
  }
  return text + "}}";
}

class JsonWriter final : public FormatWriter {
 public:
  explicit JsonWriter(const Destination& destination) : FormatWriter(destination), pid_(destination.pid) {
    output().set_trailer("\n]}\n");
    output().append(absl::StrCat(R"({"displayTimeUnit":"ns","otherData":{")", json::kOrderKey, R"(":")",
                                 json::kCallersFirst, R"("},"traceEvents":[)", "\n",
                                 metadata("process_name", pid_, destination.process_name)));
    output().flush().IgnoreError();  // The next flush reports it.
  }

  void name_thread(uint32_t tid, std::string_view name) override {
    output().append(absl::StrCat(",\n", metadata("thread_name", tid, name)));
  }
  void end_thread(uint32_t tid) override { gaps_.erase(tid); }

  void write(uint32_t tid, std::span<const Event> events) override {
    const Piece ids(absl::StrCat(R"(,"ph":"X","pid":)", pid_, R"(,"tid":)", tid, R"(,"ts":)"));
    std::vector<Gap>& gaps = gaps_[tid];
    for (const Call& call : calls_of(events)) {
      if (call.end == nullptr) {
        std::string arguments = call.begin->has_arguments ? args_and_end(take_arguments()) : "";
        const size_t size = longest_event(*call.begin, ids) + arguments.size();
        gaps.push_back({output().leave_gap(size), size, std::move(arguments)});
      } else if (call.begin == nullptr) {
        end_earlier_call(gaps, *call.end, ids);
      } else if (call.begin->has_arguments) [[unlikely]] {
        make_record(*call.end, ids, args_and_end(take_arguments()));
        output().append(record_);
      } else {
        output().commit(
            put_call(output().reserve(longest_event(*call.end, ids) + Piece::kOverrun), *call.end, ids));
      }
    }
  }

  // Viewers pair the two events by their category, name and id.
  void write_async(const std::vector<AsyncSlice>& slices) override {
    for (const AsyncSlice& slice : slices) {
      const std::string common = absl::StrCat(
          std::string(spelling_of(slice.function).view()), R"(,"cat":"coroutine","id2":{"local":"0x)",
          absl::Hex(++async_count_), R"("},"pid":)", pid_, R"(,"tid":)", slice.tid);
      output().append(absl::StrCat(common, R"(,"ph":"b","ts":)", microseconds(slice.from_ns),
                                   slice.arguments.empty() ? "}" : args_and_end(slice.arguments), common,
                                   R"(,"ph":"e","ts":)", microseconds(slice.until_ns), "}"));
    }
  }

 private:
  [[nodiscard]] std::string microseconds(uint64_t time_ns) const {
    const uint64_t ns = origin_ns() + time_ns;
    return absl::StrCat(ns / 1000, ".", absl::Dec(ns % 1000, absl::kZeroPad3));
  }

  struct Gap {
    std::optional<off_t> place;
    size_t size = 0;
    std::string arguments{};
  };
  // An end that is not among the events at hand is null.
  struct Call {
    const Event* begin;
    const Event* end;
    Call* caller;
  };

  // Gives the calls in the order of their first event.
  std::span<const Call> calls_of(std::span<const Event> events) {
    if (calls_.size() < events.size()) calls_.resize(events.size());
    Call* next = calls_.data();
    Call* innermost = nullptr;
    for (const Event& event : events) {
      if (opens_slice(event.kind)) {
        *next = {&event, nullptr, innermost};
        innermost = next++;
      } else if (innermost != nullptr) {
        innermost->end = &event;
        innermost = innermost->caller;
      } else {
        *next++ = {nullptr, &event, nullptr};
      }
    }
    return {calls_.data(), next};
  }

  size_t longest_event(const Event& event, const Piece& ids) {
    return kLongestFrame + (event.earlier_ns != 0 ? kLongestStretch : kFirstStretch) +
           spelling_of(event.function).size() + ids.size();
  }

  // `end` is the event that closes the call.
  [[gnu::always_inline]] char* put_call(char* at, const Event& end, const Piece& ids) {
    const uint64_t duration_ns = std::min(end.duration_ns, end.time_ns);
    at = starts_.put_microseconds(put(put(at, spelling_of(end.function)), ids),
                                  origin_ns() + end.time_ns - duration_ns);
    at = put_microseconds(put(at, R"(,"dur":)"), duration_ns);
    // The cause is not in "args", by which speedscope would split one function into two.
    if (end.kind == EventKind::Throw) at = put(at, R"(,"cat":"throw")");
    if (end.kind == EventKind::Suspend) at = put(at, R"(,"cat":"suspend")");
    if (end.is_stretch) at = put_whole(put(at, earlier_key_), end.earlier_ns);
    return put(at, "}");
  }

  void make_record(const Event& end, const Piece& ids, const std::string& arguments) {
    record_.resize(longest_event(end, ids) + Piece::kOverrun);
    record_.resize(static_cast<size_t>(put_call(record_.data(), end, ids) - record_.data()));
    if (!arguments.empty()) record_.replace(record_.size() - 1, 1, arguments);
  }

  void end_earlier_call(std::vector<Gap>& gaps, const Event& end, const Piece& ids) {
    const Gap gap = gaps.empty() ? Gap{} : std::move(gaps.back());
    if (!gaps.empty()) gaps.pop_back();
    make_record(end, ids, gap.arguments);
    if (gap.place && record_.size() <= gap.size) {
      output().fill_gap(*gap.place, record_);
    } else {
      output().append(record_);
    }
  }

  [[nodiscard]] std::string spell_function(uint32_t /*id*/, std::string_view name) const override {
    return absl::StrCat(",\n{\"name\":", json_string(name));
  }

  [[nodiscard]] std::string metadata(const char* kind, uint32_t tid, std::string_view name) const {
    return absl::StrCat(R"({"name":")", kind, R"(","ph":"M","pid":)", pid_, R"(,"tid":)", tid,
                        R"(,"ts":0,"args":{"name":)", json_string(name), "}}");
  }

  const std::string earlier_key_ = absl::StrCat(",", json_string(kEarlierKey), ":");
  uint32_t pid_;
  uint64_t async_count_ = 0;
  absl::flat_hash_map<uint32_t, std::vector<Gap>> gaps_;  // by thread, one for each call that is open
  std::vector<Call> calls_;
  Timestamps starts_;
  std::string record_;
};

}  // namespace

std::unique_ptr<TraceWriter> make_json_writer(const Destination& destination) {
  return std::make_unique<JsonWriter>(destination);
}

}  // namespace nexus::timeline
