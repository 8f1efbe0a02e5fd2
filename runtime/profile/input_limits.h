// What keeps the time and the memory for any one input bounded.
#pragma once

#include <absl/status/status.h>

#include <cstddef>
#include <cstdint>

namespace nexus::profile {

// The limit of a pprof file, and of any compressed file once unpacked. Plain text is read as a stream and can be
// any size.
constexpr size_t kLargestInput = size_t{256} << 20;
constexpr size_t kLongestLine = size_t{64} << 20;
// The limit of one record of pprof, packet of Perfetto or event of JSON. Parsed, it can take 40 times its size.
constexpr size_t kLargestRecord = size_t{4} << 20;
constexpr uint64_t kLatestTraceNs = 1'000'000'000'000'000'000;
// Values are summed and subtracted freely once their magnitudes add up to no more than this.
constexpr uint64_t kLargestSum = (uint64_t{1} << 62) - 1;

// A small file can refer to a long name or a deep stack many times over, so readers count what they build.
class MemoryBudget {
 public:
  void charge(size_t bytes) { used_ += bytes; }
  [[nodiscard]] bool exceeded() const { return used_ > kBytes; }
  [[nodiscard]] static absl::Status error() {
    return absl::ResourceExhaustedError(
        "too large: its stacks and names would take more than the limit of 1 GiB");
  }

 private:
  static constexpr size_t kBytes = size_t{1} << 30;
  size_t used_ = 0;
};

class MagnitudeSum {
 public:
  [[nodiscard]] bool add(int64_t value) {
    const auto bits = static_cast<uint64_t>(value);
    const uint64_t magnitude = value < 0 ? -bits : bits;
    if (magnitude > kLargestSum - sum_) return false;
    sum_ += magnitude;
    return true;
  }
  [[nodiscard]] bool multiply(uint64_t factor) {
    if (sum_ > kLargestSum / factor) return false;
    sum_ *= factor;
    return true;
  }
  [[nodiscard]] static absl::Status error() {
    return absl::OutOfRangeError("the values add up to 2^62 or more");
  }

 private:
  uint64_t sum_ = 0;
};

}  // namespace nexus::profile
