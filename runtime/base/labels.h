// The labels and sizes that a program gives its calls. It needs libc alone, and is safe in signal handlers.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace nexus::base {

constexpr size_t kMostLabelKeys = 15;      // of one function
constexpr size_t kMostLabelValues = 1000;  // of one key
constexpr size_t kLongestLabel = 128;      // the bytes of a key or a value

// These values do not count toward a key's limit.
constexpr std::string_view kOtherValue = "[other]";  // stands for all values past the limit
constexpr std::string_view kNullValue = "[null]";
constexpr std::string_view kErrorValue = "[error]";  // reading the value has thrown

// Sizes are counted in classes: one for each size below 32, and then 16 to each power of two.
constexpr size_t size_class(uint64_t size) {
  const int dropped = static_cast<int>(std::bit_width(size | 16)) - 5;
  return (static_cast<size_t>(dropped) * 16) + (size >> dropped);
}
constexpr uint64_t least_size_of_class(size_t number) {
  return number < 32 ? number : (uint64_t{16} + (number % 16)) << ((number / 16) - 1);
}

}  // namespace nexus::base
