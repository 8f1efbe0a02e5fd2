// A buffered file of whole records. Whatever happens to the disk, it ends after a record and with its trailer.
#pragma once

#include <absl/status/status.h>
#include <sys/types.h>

#include <algorithm>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace nexus::timeline {

class Output {
 public:
  // Takes over `descriptor`. A file that is shared with other writers is treated like a pipe.
  Output(int descriptor, std::string path, bool is_shared);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  // The trailer is the text that closes the format. In a file it follows the records at all times; a pipe gets it
  // once, from finish().
  void set_trailer(std::string_view trailer) { trailer_ = trailer; }

  // Gives room for one record of at most `size` bytes. The caller fills it and passes its end to commit().
  char* reserve(size_t size) {
    if (buffer_.size() - used_ < size) [[unlikely]] {
      make_room(size);
    }
    return buffer_.data() + used_;
  }
  void commit(const char* end) { used_ = static_cast<size_t>(end - buffer_.data()); }
  void append(std::string_view record);

  // Appends `size` spaces, for a record that is not known yet, and gives their place. A pipe cannot have a gap.
  std::optional<off_t> leave_gap(size_t size);
  // `record` is no longer than the gap.
  void fill_gap(off_t place, std::string_view record);

  // Both return the first error, after which nothing more is written.
  absl::Status flush();
  absl::Status finish();

 private:
  void make_room(size_t size);
  void drain(bool with_trailer);
  [[nodiscard]] int write_at(std::string_view bytes, off_t offset) const;
  void fail(int error);

  int descriptor_;
  std::string path_;
  bool rewritable_;
  std::string trailer_;
  std::vector<char> buffer_;
  size_t used_ = 0;
  off_t records_end_ = 0;
  absl::Status status_;
};

inline char* put(char* at, std::string_view text) {
  std::memcpy(at, text.data(), text.size());
  return at + text.size();
}

// Text that is written again and again. A short one is copied with a fixed size, which takes no call of memcpy.
class Piece {
 public:
  // put() may write this many bytes beyond the text's end.
  static constexpr size_t kOverrun = 48;

  explicit Piece(std::string text = "") : size_(text.size()), padded_(std::move(text)) {
    padded_.resize(std::max(size_, kOverrun));
  }
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] std::string_view view() const { return {padded_.data(), size_}; }

  friend char* put(char* at, const Piece& piece) {
    const size_t size = piece.size_;
    if (size > kOverrun) return put(at, piece.view());
    std::memcpy(at, piece.padded_.data(), kOverrun);
    return at + size;
  }

 private:
  size_t size_;
  std::string padded_;
};

}  // namespace nexus::timeline
