#include "timeline/output.h"

#include <absl/strings/str_cat.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <tuple>
#include <utility>

#include "base/streams.h"

namespace nexus::timeline {
namespace {

// Large enough to hide the system call, small enough to stay in a core's cache.
constexpr size_t kBufferSize = size_t{256} * 1024;

bool is_rewritable(int descriptor) {
  struct stat status = {};
  return fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
         (fcntl(descriptor, F_GETFL) & O_APPEND) == 0;
}

}  // namespace

Output::Output(int descriptor, std::string path, bool is_shared)
    : descriptor_(descriptor),
      path_(std::move(path)),
      rewritable_(!is_shared && is_rewritable(descriptor)),
      buffer_(kBufferSize) {}

Output::~Output() { finish().IgnoreError(); }

void Output::append(std::string_view record) { commit(put(reserve(record.size()), record)); }

std::optional<off_t> Output::leave_gap(size_t size) {
  if (!rewritable_) return std::nullopt;
  std::memset(reserve(size), ' ', size);
  return records_end_ + static_cast<off_t>(std::exchange(used_, used_ + size));
}

void Output::fill_gap(off_t place, std::string_view record) {
  if (!status_.ok()) return;
  if (place >= records_end_) {
    put(&buffer_[static_cast<size_t>(place - records_end_)], record);
  } else if (const int error = write_at(record, place); error != 0) {
    fail(error);
  }
}

absl::Status Output::flush() {
  if (used_ != 0) drain(rewritable_);
  return status_;
}

absl::Status Output::finish() {
  if (descriptor_ < 0) return status_;
  drain(true);
  // Network file systems report a full disk only here.
  if (close(std::exchange(descriptor_, -1)) != 0 && errno != EINTR) fail(errno);
  return status_;
}

void Output::make_room(size_t size) {
  drain(rewritable_);
  if (buffer_.size() < size) buffer_.resize(size);
}

void Output::drain(bool with_trailer) {
  const size_t size = std::exchange(used_, 0);
  if (!status_.ok()) return;
  const off_t end = records_end_ + static_cast<off_t>(size);
  int error = write_at({buffer_.data(), size}, records_end_);
  if (error == 0 && with_trailer) error = write_at(trailer_, end);
  if (error == 0) {
    records_end_ = end;
    return;
  }
  fail(error);
  if (!rewritable_) return;
  // The file is cut back to its last whole record. The blocks of the old trailer are still allocated, so writing
  // it again works on a full disk.
  const std::string_view trailer = records_end_ == 0 ? std::string_view() : trailer_;
  if (ftruncate(descriptor_, records_end_ + static_cast<off_t>(trailer.size())) == 0) {
    std::ignore = write_at(trailer, records_end_);
  }
}

int Output::write_at(std::string_view bytes, off_t offset) const {
  return base::write_all(descriptor_, bytes, rewritable_ ? std::optional(offset) : std::nullopt);
}

void Output::fail(int error) {
  status_.Update(absl::DataLossError(
      absl::StrCat("cannot write ", path_, ": ", std::generic_category().message(error))));
}

}  // namespace nexus::timeline
