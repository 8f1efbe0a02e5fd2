// Which blocks were sampled: one bit for each address at which a block can start. Every free asks, with two loads and
// no lock, and the answer is exact. Only pages that have held a mark take memory, at most a 64th of the heap.
#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <utility>

#include "probe/system/system.h"

namespace nexus::probe {

// Lock-free. A child of fork finds no marks.
class Marks {
 public:
  // Before any other use.
  bool open() {
    if (regions_ == nullptr) regions_ = static_cast<std::atomic<Word*>*>(sys::map(kRegions * sizeof(void*)));
    return regions_ != nullptr;
  }

  [[gnu::always_inline]] bool has(uint64_t address) const {
    const Word* words = region_of(address).load(std::memory_order_acquire);
    return words != nullptr &&
           (words[index_of(address)].load(std::memory_order_relaxed) & bit_of(address)) != 0;
  }

  // Returns false if there is no memory for it.
  bool set(uint64_t address) {
    Word* words = region_of(address).load();
    if (words == nullptr) {
      words = static_cast<Word*>(sys::map(kRegionWords * 8));
      if (words == nullptr) return false;
      sys::call(SYS_madvise, words, kRegionWords * 8, MADV_WIPEONFORK);
      if (Word* others = nullptr; !region_of(address).compare_exchange_strong(others, words))
        sys::call(SYS_munmap, std::exchange(words, others), kRegionWords * 8);
    }
    words[index_of(address)].fetch_or(bit_of(address));
    return true;
  }

  void clear(uint64_t address) {
    if (Word* words = region_of(address).load()) words[index_of(address)].fetch_and(~bit_of(address));
  }

  template <class Visit>
  void for_each(uint64_t start, uint64_t end, Visit visit) const {
    constexpr uint64_t kBytesOfWord = uint64_t{8} * 64;
    for (uint64_t first = start & -kBytesOfWord; first < end; first += kBytesOfWord) {
      const Word* words = region_of(first).load();
      for (uint64_t bits = words != nullptr ? words[index_of(first)].load() : 0; bits != 0;
           bits &= bits - 1) {
        const uint64_t address = first + (uint64_t{8} * std::countr_zero(bits));
        if (address >= start && address < end) visit(address);
      }
    }
  }

 private:
  using Word = std::atomic<uint64_t>;
  static constexpr int kRegionBits = 29;
  static constexpr uint64_t kRegions = uint64_t{1} << (48 - kRegionBits);
  static constexpr uint64_t kRegionWords = (uint64_t{1} << kRegionBits) / 8 / 64;

  [[nodiscard]] std::atomic<Word*>& region_of(uint64_t address) const {
    return regions_[(address >> kRegionBits) % kRegions];
  }
  static uint64_t index_of(uint64_t address) { return address / 8 / 64 % kRegionWords; }
  static uint64_t bit_of(uint64_t address) { return uint64_t{1} << (address / 8 % 64); }

  std::atomic<Word*>* regions_;
};

}  // namespace nexus::probe
