// One line per event, the same as the probe prints on stderr.
#include <absl/strings/str_cat.h>

#include <cstring>

#include "base/label_text.h"
#include "base/text.h"
#include "base/units.h"
#include "timeline/decimal.h"
#include "timeline/format_writer.h"

namespace nexus::timeline {
namespace {

// The verbs are in the order of EventKind. They are padded because a copy of fixed size is a single move.
struct Verb {
  char text[8];
  size_t size;
};
constexpr Verb kVerbs[] = {{"enter", 5}, {"exit", 4}, {"throw", 5}, {"suspend", 7}, {"resume", 6}};

// The most bytes that a line takes, without its indentation and name.
constexpr size_t kLongestLineFrame = 128 + Piece::kOverrun;
constexpr size_t kUsualIndentation = 32;

[[gnu::always_inline]] inline char* put_duration(char* at, uint64_t ns) {
  if (ns < 1'000) return put(put_whole(put(at, " ("), ns), "ns)");
  if (ns < 1'000'000) return put(put_microseconds(put(at, " ("), ns), "us)");
  base::Text<kLongestDecimal> text;
  base::append_duration(text, ns);
  at = put(at, " (");
  std::memcpy(at, text.c_str(), kLongestDecimal);
  return put(at + text.view().size(), ")");
}

std::string labels_and_line_end(const Arguments& arguments) {
  std::string text;
  const auto append = [&](std::string_view piece) { text += piece; };
  for (const Argument& argument : arguments) {
    text += text.empty() ? base::kBeforeLabels : ' ';
    argument.number ? base::append_label(argument.key, *argument.number, append)
                    : base::append_label(argument.key, argument.text, append);
  }
  return text + "\n";
}

class TextWriter final : public FormatWriter {
 public:
  using FormatWriter::FormatWriter;

  void name_thread(uint32_t /*tid*/, std::string_view /*name*/) override {}
  void end_thread(uint32_t /*tid*/) override {}

  void write(uint32_t tid, std::span<const Event> events) override {
    constexpr size_t kPrefixSize = 16;
    base::Text<kPrefixSize> prefix;
    prefix << '[' << tid << "] ";
    const size_t prefix_size = prefix.view().size();
    Timestamps times;
    for (const Event event : events) {
      const Piece& name = spelling_of(event.function);
      const size_t indentation = size_t{2} * event.depth;
      const Verb& verb = kVerbs[static_cast<size_t>(event.kind)];

      char* at = output().reserve(kLongestLineFrame + indentation + name.size());
      std::memcpy(at, prefix.c_str(), kPrefixSize);
      at += prefix_size;
      if (event.timed) at = put(times.put_seconds(put(at, "["), event.time_ns), "] ");
      std::memset(at, ' ', kUsualIndentation);
      if (indentation > kUsualIndentation) std::memset(at, ' ', indentation);
      std::memcpy(at + indentation, verb.text, sizeof verb.text);
      at = put(at + indentation + verb.size, name);
      if (event.timed && (event.kind == EventKind::Exit || event.kind == EventKind::Throw)) {
        at = put_duration(at, event.earlier_ns + event.duration_ns);
      } else if (event.kind == EventKind::Resume && event.is_stretch) {
        at = put_duration(at, event.earlier_ns);
      }
      if (event.has_arguments) [[unlikely]] {
        output().commit(at);
        output().append(labels_and_line_end(take_arguments()));
        continue;
      }
      output().commit(put(at, "\n"));
    }
  }

 private:
  [[nodiscard]] std::string spell_function(uint32_t /*id*/, std::string_view name) const override {
    return absl::StrCat(" ", base::printable(name));
  }
};

}  // namespace

std::unique_ptr<TraceWriter> make_text_writer(const Destination& destination) {
  return std::make_unique<TextWriter>(destination);
}

}  // namespace nexus::timeline
