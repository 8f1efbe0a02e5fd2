// The bytes of a file or a pipe, unpacked if they are gzip.
#pragma once

#include <absl/status/statusor.h>

#include <string>

struct gzFile_s;

namespace nexus::profile {

class InputStream {
 public:
  // `descriptor` stays open.
  explicit InputStream(int descriptor);
  ~InputStream();
  InputStream(const InputStream&) = delete;
  InputStream& operator=(const InputStream&) = delete;

  // Replaces `chunk` with the next bytes. It is empty at the end of the input.
  absl::Status read(std::string& chunk);
  // Appends all the rest to the first chunk, within kLargestInput.
  absl::Status read_rest(std::string& bytes);
  // The answer is known only after the first read.
  [[nodiscard]] bool is_compressed() const;

 private:
  absl::Status measure_rest(size_t& size);

  gzFile_s* file_ = nullptr;
  bool seekable_;
};

}  // namespace nexus::profile
