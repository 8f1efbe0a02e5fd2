#include "profile/input_stream.h"

#include <absl/strings/str_cat.h>
#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstring>

#include "profile/input_limits.h"

namespace nexus::profile {
namespace {

constexpr unsigned kChunk = 64 << 10;
// Beyond this a file is measured before more of it is kept, so that refusing it takes little memory.
constexpr size_t kKeptUnmeasured = size_t{16} << 20;

absl::Status too_large() {
  return absl::ResourceExhaustedError(
      absl::StrCat("too large: the limit is ", kLargestInput >> 20, " MiB once unpacked"));
}

absl::Status system_error() {
  return absl::UnavailableError(absl::StrCat("cannot read: ", std::strerror(errno)));
}

}  // namespace

InputStream::InputStream(int descriptor) : seekable_(lseek(descriptor, 0, SEEK_CUR) >= 0) {
  const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  file_ = gzdopen(copy, "rb");
  if (file_ == nullptr && copy >= 0) close(copy);
}

InputStream::~InputStream() { gzclose(file_); }

bool InputStream::is_compressed() const { return gzdirect(file_) == 0; }

absl::Status InputStream::read(std::string& chunk) {
  if (file_ == nullptr) return system_error();
  chunk.resize(kChunk);
  const int count = gzread(file_, chunk.data(), kChunk);
  int error = Z_OK;
  gzerror(file_, &error);
  if (error == Z_ERRNO) return system_error();
  if (error == Z_BUF_ERROR) return absl::DataLossError("the gzip data is cut short");
  if (count < 0) return absl::DataLossError("the gzip data is damaged");
  chunk.resize(static_cast<size_t>(count));
  return absl::OkStatus();
}

absl::Status InputStream::measure_rest(size_t& size) {
  const auto position = static_cast<z_off_t>(size);
  for (std::string chunk = " "; !chunk.empty(); size += chunk.size()) {
    if (size > kLargestInput) return too_large();
    if (absl::Status status = read(chunk); !status.ok()) return status;
  }
  return gzseek(file_, position, SEEK_SET) < 0 ? system_error() : absl::OkStatus();
}

absl::Status InputStream::read_rest(std::string& bytes) {
  bool measured = !seekable_;
  for (std::string chunk;; bytes += chunk) {
    if (!measured && bytes.size() >= kKeptUnmeasured) {
      size_t size = bytes.size();
      if (absl::Status status = measure_rest(size); !status.ok()) return status;
      bytes.reserve(size);
      measured = true;
    }
    if (absl::Status status = read(chunk); !status.ok() || chunk.empty()) return status;
    if (bytes.size() + chunk.size() > kLargestInput) return too_large();
  }
}

}  // namespace nexus::profile
