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
  std::array<std::array<char, 4>, 1000> triples{};
  for (size_t i = 0; i < triples.size(); ++i) {
    triples[i] = {static_cast<char>('0' + (i / 100)), static_cast<char>('0' + (i / 10 % 10)),
                  static_cast<char>('0' + (i % 10)), '\0'};
  }
  return triples;
}();

inline char* put_triple(char* at, uint32_t value) {
  std::memcpy(at, kTriples[value].data(), 4);
  return at + 3;
}

inline char* put_whole_part(char* at, uint64_t value) {
  at = std::to_chars(at, at + kLongestDecimal, value).ptr;
  *at = '.';
  return at + 1;
}

inline char* put_microseconds(char* at, uint64_t ns) {
  return put_triple(put_whole_part(at, ns / 1'000), static_cast<uint32_t>(ns % 1'000));
}

inline char* put_seconds(char* at, uint64_t ns) {
  const auto fraction = static_cast<uint32_t>(ns % 1'000'000'000);
  at = put_triple(put_whole_part(at, ns / 1'000'000'000), fraction / 1'000'000);
  return put_triple(put_triple(at, fraction / 1'000 % 1'000), fraction % 1'000);
}

}  // namespace nexus::timeline
