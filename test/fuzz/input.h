// Reads a fuzzer's input from the front. Past its end everything is zero.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/text.h"

class Input {
 public:
  Input(const uint8_t* data, size_t size) : rest_(reinterpret_cast<const char*>(data), size) {}

  [[nodiscard]] bool is_empty() const { return rest_.empty(); }
  std::string_view bytes(size_t count) {
    const std::string_view taken = nexus::base::take(rest_, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  template <class Plain>
  Plain raw() {
    Plain value{};
    bytes(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }
  uint8_t byte() { return raw<uint8_t>(); }
  bool flag() { return byte() % 2 != 0; }
  // `limit` is at most 256.
  uint8_t below(size_t limit) { return static_cast<uint8_t>(byte() % limit); }
  // Small numbers are short, and so the most likely.
  uint64_t number() {
    uint64_t value = 0;
    bytes(below(9)).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

 private:
  std::string_view rest_;
};
