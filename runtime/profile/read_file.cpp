#include "profile/read_file.h"

#include <fcntl.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/ConvertUTF.h>

#include <cerrno>
#include <cstring>

#include "base/strings.h"
#include "base/system.h"
#include "profile/foreign_formats.h"
#include "profile/input_stream.h"
#include "profile/json_trace_reader.h"
#include "profile/perfetto_reader.h"
#include "profile/pprof_reader.h"
#include "profile/text_reader.h"

namespace nexus::profile {
namespace {

// PowerShell redirects text in this encoding.
absl::Status convert_utf16(std::string& text) {
  // A file that is still being written may end in half a unit, or in the first of a character's two units.
  text.resize(text.size() & ~size_t{1});
  const char high_byte = text[text.size() - (text[0] == '\xff' ? 1 : 2)];
  if ((high_byte & 0xfc) == 0xd8) text.resize(text.size() - 2);
  std::string converted;
  if (!llvm::convertUTF16ToUTF8String(llvm::ArrayRef(text.data(), text.size()), converted))
    return absl::InvalidArgumentError("malformed UTF-16 text");
  text = std::move(converted);
  return absl::OkStatus();
}

// `chunk` is what has been read of the input so far.
template <class Reader>
absl::StatusOr<Reading> read_in_pieces(InputStream& input, std::string chunk, const TracePart& part) {
  Reader reader(part);
  absl::Status status;
  while (status.ok() && !chunk.empty()) {
    status = reader.feed(chunk);
    if (status.ok()) status = input.read(chunk);
  }
  if (!status.ok()) return status;
  return reader.finish();
}

absl::StatusOr<Reading> read_by_content(InputStream& input, std::string bytes, const TracePart& part) {
  const bool utf16 = llvm::hasUTF16ByteOrderMark({bytes.data(), bytes.size()});
  const bool binary = !utf16 && looks_like_pprof(bytes);
  const bool perfetto = binary && looks_like_perfetto(bytes);
  absl::Status status;
  if ((binary && !perfetto) || utf16 || input.is_compressed()) status = input.read_rest(bytes);
  if (status.ok() && utf16) status = convert_utf16(bytes);
  if (!status.ok()) return status;
  if (perfetto) return read_in_pieces<PerfettoReader>(input, std::move(bytes), part);
  if (!binary && looks_like_json_trace(bytes))
    return read_in_pieces<JsonTraceReader>(input, std::move(bytes), part);
  if (!binary) return read_in_pieces<TextReader>(input, std::move(bytes), part);

  absl::StatusOr<Profile> profile = parse_pprof(bytes);
  if (!profile.ok()) return profile.status();
  return Reading{.profile = *std::move(profile), .skipped = {}};
}

}  // namespace

absl::StatusOr<Reading> read_descriptor(int descriptor, const TracePart& part) {
  InputStream input(descriptor);
  std::string head;
  if (absl::Status status = input.read(head); !status.ok()) return status;
  if (absl::Status status = refuse_foreign_binary(head); !status.ok()) return status;
  absl::StatusOr<Reading> reading = read_by_content(input, head, part);
  // A program's own output may look like anything, so text is another tool's only if it is nothing of ours.
  if (!reading.ok() && looks_like_perf_script(head)) return perf_script_error();
  return reading;
}

absl::StatusOr<Reading> read_file(const std::string& path, const TracePart& part) {
  const base::Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY));
  if (!file)
    return about_file(path, absl::NotFoundError(std::string("cannot read: ") + std::strerror(errno)));
  absl::StatusOr<Reading> reading = read_descriptor(file.get(), part);
  if (!reading.ok()) return about_file(path, reading.status());
  return reading;
}

absl::Status about_file(const std::string& path, const absl::Status& status) {
  return {status.code(), base::printable(path) + ": " + std::string(status.message())};
}

}  // namespace nexus::profile
