// The pieces of a detour that every CPU has. Its thunk is new code that leads to the hook and holds the moved instruction.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>

namespace nexus::probe {

// Machine code, put together for the address at which it will run.
class Code {
 public:
  static constexpr size_t kCapacity = 96;

  explicit Code(uint64_t start) : start_(start) {}

  [[nodiscard]] uint64_t start() const { return start_; }
  [[nodiscard]] uint64_t end() const { return start_ + size_; }
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] const uint8_t* data() const { return bytes_; }

  void copy(const void* bytes, size_t size) {
    std::memcpy(bytes_ + size_, bytes, size);
    size_ += size;
  }
  void add(std::initializer_list<uint8_t> bytes) { copy(bytes.begin(), bytes.size()); }
  template <class Integer>
  void add_integer(Integer value) {
    copy(&value, sizeof value);
  }

 private:
  uint64_t start_;
  size_t size_ = 0;
  uint8_t bytes_[kCapacity] = {};
};

// The addresses that a jump can reach.
struct Reach {
  uint64_t first;
  uint64_t count;
};

}  // namespace nexus::probe
