#include "profile/gzip.h"

#include <zlib.h>

#include <climits>

namespace nexus::profile {
namespace {

constexpr int kGzipWindow = MAX_WBITS + 16;

}  // namespace

absl::StatusOr<std::string> gzip(std::string_view bytes) {
  if (bytes.size() > INT_MAX) return absl::ResourceExhaustedError("too large to compress");
  z_stream stream{};
  // The collector compresses again at every flush, so speed counts for more than the last tenth of the size.
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, kGzipWindow, 8, Z_DEFAULT_STRATEGY) != Z_OK) {
    return absl::ResourceExhaustedError("no memory to compress");
  }
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<const Bytef*>(std::to_address(bytes.begin()));
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  const int result = deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  if (result != Z_STREAM_END) return absl::InternalError("compression failed");
  return packed;
}

}  // namespace nexus::profile
