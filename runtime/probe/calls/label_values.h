// A label's value as the program gives it, and the search for its number.
#pragma once

#include <cstdint>

#include "probe/core/label_state.h"

namespace nexus::probe {

struct Number {
  int64_t value;

  [[nodiscard]] static bool counts_to_limit() { return true; }
  [[nodiscard]] uint64_t hash() const { return static_cast<uint64_t>(value); }
  [[nodiscard]] bool is(const wire::LabelValue& known) const {
    return known.number == value && known.size == wire::LabelValue::kIsNumber;
  }
  void store(wire::LabelValue& to) const {
    to.size = wire::LabelValue::kIsNumber;
    to.number = value;
  }
};

// It is read a word at a time, and never beyond its end: the last word may overlap the one before it.
class Text {
 public:
  // A longer text is cut, between two characters if it is UTF-8.
  Text(const char* data, size_t size) : data_(data), size_(size) {
    if (size <= base::kLongestLabel) [[likely]]
      return;
    size_ = base::kLongestLabel;
    while (size_ > base::kLongestLabel - 3 && (data[size_] & 0xc0) == 0x80) --size_;
  }
  explicit Text(std::string_view text) : Text(text.data(), text.size()) {}

  [[nodiscard]] std::string_view view() const { return {data_, size_}; }
  [[nodiscard]] bool counts_to_limit() const {
    return view() != base::kNullValue && view() != base::kErrorValue;
  }

  [[nodiscard]] uint64_t hash() const {
    if (size_ < 8) return short_word(data_) + size_;
    uint64_t hash = size_;
    for (size_t at = 0; at + 8 < size_; at += 8)
      hash = std::rotl((hash ^ load<uint64_t>(data_ + at)) * 0xff51'afd7'ed55'8ccd, 29);
    const uint64_t last = hash ^ load<uint64_t>(data_ + size_ - 8);
    return last ^ (last >> 32);
  }
  [[nodiscard]] bool is(const wire::LabelValue& known) const {
    return known.size == size_ && begins(known.text);
  }
  // Whether `other`, which is at least as long, begins with this text.
  [[nodiscard]] bool begins(const char* other) const {
    if (size_ < 8) return short_word(data_) == short_word(other);
    uint64_t difference = load<uint64_t>(data_ + size_ - 8) ^ load<uint64_t>(other + size_ - 8);
#pragma GCC unroll 1
    for (size_t at = 0; at + 8 < size_ && difference == 0; at += 8)
      difference = load<uint64_t>(data_ + at) ^ load<uint64_t>(other + at);
    return difference == 0;
  }
  void store(wire::LabelValue& to) const {
    to.size = size_;
    if (size_ != 0) __builtin_memcpy(to.text, data_, size_);
  }

 private:
  template <class Word>
  static uint64_t load(const char* at) {
    Word word;
    __builtin_memcpy(&word, at, sizeof word);
    return word;
  }
  // All bytes of a text that is shorter than a word.
  [[nodiscard]] uint64_t short_word(const char* text) const {
    if (size_ >= 4) return (load<uint32_t>(text) << 32) | load<uint32_t>(text + size_ - 4);
    if (size_ == 0) return 0;
    return (load<uint8_t>(text) << 24) | (load<uint8_t>(text + (size_ / 2)) << 16) |
           (load<uint8_t>(text + size_ - 1) << 8);
  }

  const char* data_;
  size_t size_;
};

// The slot that has the value's number, which goes to `id`, or else the empty one where it belongs. The table is never full.
template <class Value>
[[gnu::always_inline]] inline std::atomic<wire::ValueId>& find_slot(LabelKey& key, const Value& value,
                                                                    wire::ValueId& id) {
  for (size_t place = (value.hash() * 0x9e37'79b9'7f4a'7c15) >> (64 - LabelKey::kSlotBits);;
       place = (place + 1) % std::size(key.slots)) {
    id = key.slots[place].load(std::memory_order_acquire);
    if (id == wire::kNoValue || value.is(key.value(id))) [[likely]]
      return key.slots[place];
  }
}

inline bool is_full(const LabelKey& key) {
  return key.counted_values.load(std::memory_order_acquire) >= base::kMostLabelValues;
}

}  // namespace nexus::probe
