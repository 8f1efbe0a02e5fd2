// Fixed-point numbers, without the cost of printf.
#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <cstring>

namespace nexus::timeline {

constexpr size_t kLongestDecimal = 32;

// The numbers 000 to 999 as text. Each has a spare byte, so that one load and one store copy them.
inline constexpr auto kTriples = [] {
  std::array<char, 4'004> triples{};
  for (size_t i = 0; i < 1'000; ++i) {
    triples[4 * i] = static_cast<char>('0' + (i / 100));
    triples[(4 * i) + 1] = static_cast<char>('0' + (i / 10 % 10));
    triples[(4 * i) + 2] = static_cast<char>('0' + (i % 10));
  }
  return triples;
}();

inline char* put_triple(char* at, size_t value) {
  std::memcpy(at, &kTriples[4 * value], 4);
  return at + 3;
}

inline char* put_whole(char* at, uint64_t value) {
  if (value >= 1'000) return std::to_chars(at, at + kLongestDecimal, value).ptr;
  const size_t zeros = value < 10 ? 2 : value < 100 ? 1 : 0;
  std::memcpy(at, &kTriples[(4 * value) + zeros], 4);
  return at + 3 - zeros;
}

inline char* put_fraction(char* at, uint32_t thousandths) {
  *at = '.';
  return put_triple(at + 1, thousandths);
}

inline char* put_microseconds(char* at, uint64_t ns) {
  return put_fraction(put_whole(at, ns / 1'000), static_cast<uint32_t>(ns % 1'000));
}

// Writes times that mostly lie in the same millisecond as the one before, and keeps the digits up to that.
class Timestamps {
 public:
  [[gnu::always_inline]] char* put_microseconds(char* at, uint64_t ns) {
    if (ns < kMillisecond) [[unlikely]]
      return timeline::put_microseconds(at, ns);
    if (ns / kMillisecond != ms_) [[unlikely]]
      spell(ns / kMillisecond, put_whole);
    const auto rest = static_cast<uint32_t>(ns % kMillisecond);
    return put_fraction(put_triple(put_digits(at), rest / 1'000), rest % 1'000);
  }
  // One object serves only one of these two.
  [[gnu::always_inline]] char* put_seconds(char* at, uint64_t ns) {
    if (ns / kMillisecond != ms_) [[unlikely]]
      spell(ns / kMillisecond, timeline::put_microseconds);
    const auto rest = static_cast<uint32_t>(ns % kMillisecond);
    return put_triple(put_triple(put_digits(at), rest / 1'000), rest % 1'000);
  }

 private:
  static constexpr uint64_t kMillisecond = 1'000'000;

  [[gnu::noinline]] void spell(uint64_t ms, char* (*put_number)(char*, uint64_t)) {
    ms_ = ms;
    size_ = put_number(digits_, ms) - digits_;
  }
  char* put_digits(char* at) const {
    std::memcpy(at, digits_, 16);
    return at + size_;
  }

  uint64_t ms_ = UINT64_MAX;
  ptrdiff_t size_ = 0;
  char digits_[kLongestDecimal] = {};
};

}  // namespace nexus::timeline
