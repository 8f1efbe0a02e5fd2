// Walks the top-level fields of a protobuf message, so that a large one can be parsed a record at a time.
#pragma once

#include <cstdint>
#include <string_view>

namespace nexus::profile {

class ProtoFields {
 public:
  enum class End : uint8_t { Whole, Cut, Malformed };

  explicit ProtoFields(std::string_view message) : rest_(message) {}

  // Moves to the next field. After the last one, end() says why there is no more.
  bool next();
  [[nodiscard]] End end() const { return end_; }

  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] bool is_delimited() const { return delimited_; }
  [[nodiscard]] bool is_fixed() const { return fixed_; }
  // The value of a varint field, and 0 for any other.
  [[nodiscard]] uint64_t varint() const { return varint_; }
  // The content of a length-delimited field.
  [[nodiscard]] std::string_view payload() const { return payload_; }
  // The field with its tag.
  [[nodiscard]] std::string_view encoded() const { return encoded_; }

 private:
  bool stop(End end) {
    end_ = end;
    return false;
  }

  std::string_view rest_;
  std::string_view payload_;
  std::string_view encoded_;
  uint64_t varint_ = 0;
  int number_ = 0;
  bool delimited_ = false;
  bool fixed_ = false;
  End end_ = End::Whole;
};

}  // namespace nexus::profile
