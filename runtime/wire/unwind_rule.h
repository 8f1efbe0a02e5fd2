// How to step from a frame to its caller. The collector learns rules from unwind tables and publishes them, so
// the signal handler can walk code without frame pointers, and knows when to trust a frame pointer.
//
// A frame's key is its return address, or one more than the pc where it was interrupted. Either way, the byte
// before the key belongs to the instruction that is running.
#pragma once

#include <atomic>
#include <cstdint>

namespace nexus::wire {

struct Rule {
  enum class Return : uint8_t { BelowBase, AboveSavedFp, InLinkRegister, None };

  // The base is the caller's stack pointer: `base_words` above this frame's stack pointer or frame pointer.
  bool from_fp;
  uint32_t base_words;
  uint32_t saved_fp_words;  // below the base; 0 if the register still holds the caller's value
  Return return_address;

  static constexpr uint32_t kMaxBaseWords = (1U << 18) - 1;
  static constexpr uint32_t kMaxSavedFpWords = (1U << 10) - 1;
};

// Direct-mapped. An entry that equals its key is a plain frame-pointer frame, which makes that test one compare.
class RuleTable {
 public:
  [[nodiscard]] uint64_t entry(uint64_t key) const {
    return entries_[static_cast<uint16_t>(key)].load(std::memory_order_relaxed);
  }
  static bool decode(uint64_t entry, uint64_t key, Rule& rule) {
    if ((entry & kHasRule) == 0 || static_cast<uint32_t>(entry) != key >> 16) return false;
    rule.from_fp = (entry >> 62 & 1) != 0;
    rule.base_words = entry >> 44 & Rule::kMaxBaseWords;
    rule.saved_fp_words = entry >> 34 & Rule::kMaxSavedFpWords;
    rule.return_address = static_cast<Rule::Return>(entry >> 32 & 3);
    return true;
  }

  void publish_plain(uint64_t key) { store(key, key); }
  void publish(uint64_t key, const Rule& rule) {
    store(key, kHasRule | static_cast<uint64_t>(rule.from_fp) << 62 | uint64_t{rule.base_words} << 44 |
                   uint64_t{rule.saved_fp_words} << 34 | static_cast<uint64_t>(rule.return_address) << 32 |
                   key >> 16);
  }
  void clear() {
    for (std::atomic<uint64_t>& entry : entries_) entry.store(0, std::memory_order_relaxed);
  }

 private:
  static constexpr uint64_t kHasRule = uint64_t{1} << 63;

  void store(uint64_t key, uint64_t value) {
    if (key >> 48 == 0 && entry(key) != value) {
      entries_[static_cast<uint16_t>(key)].store(value, std::memory_order_relaxed);
    }
  }

  std::atomic<uint64_t> entries_[65536];
};

}  // namespace nexus::wire
