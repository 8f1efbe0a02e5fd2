// Strings without the heap or the locale. It needs libc alone, and is safe in signal handlers.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace nexus::base {

// string_view::substr would need the C++ library for its exception.
constexpr std::string_view take(std::string_view text, size_t count) {
  return {text.data(), std::min(count, text.size())};
}
constexpr std::string_view drop(std::string_view text, size_t count) {
  text.remove_prefix(std::min(count, text.size()));
  return text;
}
// The last part of a path.
constexpr std::string_view file_name(std::string_view path) { return drop(path, path.rfind('/') + 1); }
constexpr std::string_view trim(std::string_view text) {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_identifier_character(char c) {
  return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

// A zero-terminated string of fixed capacity that cuts what does not fit.
template <size_t Capacity>
class Text {
 public:
  Text& operator<<(std::string_view text) {
    const size_t count = std::min(text.size(), Capacity - 1 - size_);
    cut_ |= count < text.size();
    if (count != 0) std::memcpy(data_ + size_, text.data(), count);
    size_ += count;
    data_[size_] = '\0';
    return *this;
  }
  Text& operator<<(char c) { return *this << std::string_view(&c, 1); }
  template <std::integral Number>
  Text& operator<<(Number number) {
    if constexpr (std::signed_integral<Number>) {
      if (number < 0) return (*this << '-').padded(0 - static_cast<uint64_t>(number), 1);
    }
    return padded(static_cast<uint64_t>(number), 1);
  }
  Text& padded(uint64_t number, size_t width) {
    char digits[20];
    size_t start = sizeof digits;
    while (start > 0 && (number != 0 || sizeof digits - start < width)) {
      digits[--start] = static_cast<char>('0' + (number % 10));
      number /= 10;
    }
    return *this << std::string_view(digits + start, sizeof digits - start);
  }
  void shorten_to(size_t size) {
    size_ = std::min(size, size_);
    data_[size_] = '\0';
    cut_ = false;
  }

  [[nodiscard]] std::string_view view() const { return {data_, size_}; }
  [[nodiscard]] const char* c_str() const { return data_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] bool was_cut() const { return cut_; }

 private:
  size_t size_ = 0;
  bool cut_ = false;
  char data_[Capacity] = {};
};

// What is wrong with an input, in one line.
using Message = Text<400>;

}  // namespace nexus::base
