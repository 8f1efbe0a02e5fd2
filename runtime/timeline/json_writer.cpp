// Chrome's trace JSON: one complete ("X") event per call, written when the call ends.
#include <absl/strings/str_cat.h>
#include <llvm/Support/JSON.h>

#include <algorithm>

#include "timeline/decimal.h"
#include "timeline/format_writer.h"

namespace nexus::timeline {
namespace {

// The most bytes that an event takes, without its name and ids.
constexpr size_t kLongestFrame = 160;

std::string quoted(std::string_view name) {
  std::string text;
  llvm::raw_string_ostream(text) << llvm::json::Value(base::printable(name));
  return text;
}

class JsonWriter final : public FormatWriter {
 public:
  explicit JsonWriter(const Destination& destination) : FormatWriter(destination), pid_(destination.pid) {
    output().set_trailer("\n]}\n");
    output().append(absl::StrCat(R"({"displayTimeUnit":"ns","traceEvents":[)", "\n",
                                 metadata("process_name", pid_, destination.process_name)));
    output().flush().IgnoreError();  // The next flush reports it.
  }

  void name_thread(uint32_t tid, std::string_view name) override {
    output().append(absl::StrCat(",\n", metadata("thread_name", tid, name)));
  }
  void end_thread(uint32_t /*tid*/) override {}

  void write(uint32_t tid, std::span<const Event> events) override {
    const std::string ids = absl::StrCat(R"(,"ph":"X","pid":)", pid_, R"(,"tid":)", tid, R"(,"ts":)");
    for (const Event& event : events) {
      if (opens_slice(event.kind)) continue;
      const std::string_view name = spelling_of(event.function);
      const uint64_t duration_ns = std::min(event.duration_ns, event.time_ns);

      char* at = output().reserve(kLongestFrame + name.size() + ids.size());
      at = put_microseconds(put(put(at, name), ids), event.time_ns - duration_ns);
      at = put_microseconds(put(at, R"(,"dur":)"), duration_ns);
      // Not in "args", by which speedscope would split one function into two.
      if (event.kind == EventKind::Throw) at = put(at, R"(,"cat":"throw")");
      if (event.kind == EventKind::Suspend) at = put(at, R"(,"cat":"suspend")");
      output().commit(put(at, "}"));
    }
  }

 private:
  [[nodiscard]] std::string spell_function(uint32_t /*id*/, std::string_view name) const override {
    return absl::StrCat(",\n{\"name\":", quoted(name));
  }

  [[nodiscard]] std::string metadata(const char* kind, uint32_t tid, std::string_view name) const {
    return absl::StrCat(R"({"name":")", kind, R"(","ph":"M","pid":)", pid_, R"(,"tid":)", tid,
                        R"(,"ts":0,"args":{"name":)", quoted(name), "}}");
  }

  uint32_t pid_;
};

}  // namespace

std::unique_ptr<TraceWriter> make_json_writer(const Destination& destination) {
  return std::make_unique<JsonWriter>(destination);
}

}  // namespace nexus::timeline
