#include "profile/read_file.h"

#include <fcntl.h>
#include <iconv.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/strings.h"
#include "profile/input_stream.h"
#include "profile/pprof_reader.h"
#include "profile/text_reader.h"

namespace nexus::profile {
namespace {

bool is_utf16(std::string_view head) { return head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff"); }

// PowerShell redirects text in this encoding.
absl::Status convert_utf16(std::string& text) {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<intptr_t>(converter) == -1)
    return absl::UnimplementedError("UTF-16 text; convert it to UTF-8");
  std::string converted(text.size() * 3 / 2, '\0');
  char* in = text.data();
  char* out = converted.data();
  size_t in_left = text.size();
  size_t out_left = converted.size();
  // EINVAL is a cut last character.
  const bool whole = iconv(converter, &in, &in_left, &out, &out_left) != SIZE_MAX || errno == EINVAL;
  iconv_close(converter);
  if (!whole) return absl::InvalidArgumentError("malformed UTF-16 text");
  converted.resize(converted.size() - out_left);
  text = std::move(converted);
  return absl::OkStatus();
}

absl::StatusOr<Reading> read_text(InputStream& input, std::string chunk) {
  TextReader reader;
  absl::Status status;
  while (status.ok() && !chunk.empty()) {
    status = reader.feed(chunk);
    if (status.ok()) status = input.read(chunk);
  }
  if (!status.ok()) return status;
  return reader.finish();
}

}  // namespace

absl::StatusOr<Reading> read_descriptor(int descriptor) {
  InputStream input(descriptor);
  std::string bytes;
  absl::Status status = input.read(bytes);
  const bool utf16 = is_utf16(bytes);
  const bool pprof = !utf16 && looks_like_pprof(bytes);
  if (status.ok() && (pprof || utf16 || input.is_compressed())) status = input.read_rest(bytes);
  if (status.ok() && utf16) status = convert_utf16(bytes);
  if (!status.ok()) return status;
  if (!pprof) return read_text(input, std::move(bytes));

  absl::StatusOr<Profile> profile = parse_pprof(bytes);
  if (!profile.ok()) return profile.status();
  return Reading{.profile = *std::move(profile), .skipped = {}};
}

absl::StatusOr<Reading> read_file(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY);
  if (descriptor < 0)
    return about_file(path, absl::NotFoundError(std::string("cannot read: ") + std::strerror(errno)));
  absl::StatusOr<Reading> reading = read_descriptor(descriptor);
  close(descriptor);
  if (!reading.ok()) return about_file(path, reading.status());
  return reading;
}

absl::Status about_file(const std::string& path, const absl::Status& status) {
  return {status.code(), base::printable(path) + ": " + std::string(status.message())};
}

}  // namespace nexus::profile
