// A cache of the frames that stack walks have lately gone through. Most of a sample's frames are those of earlier ones, and the
// collector wakes with cold caches, so one look here spares it five in the tables behind a frame.
#pragma once

#include <cstdint>
#include <vector>

#include "collector/unwind/frame_facts.h"

namespace nexus::collector {

// Only for code that cannot be unloaded. Direct-mapped, so its size is fixed.
class PassedFrames {
 public:
  // Null if the frame is not known.
  [[nodiscard]] const Frame* find(uint64_t key, Pause pause) const {
    if (entries_.empty()) return nullptr;
    const Entry& entry = entries_[index_of(key)];
    return entry.key == key && entry.pause == pause && entry.frame.binary != nullptr ? &entry.frame : nullptr;
  }
  void add(uint64_t key, Pause pause, const Frame& frame) {
    entries_.resize(size_t{1} << kIndexBits);
    entries_[index_of(key)] = {key, pause, frame};
  }

 private:
  struct Entry {
    uint64_t key;
    Pause pause;
    Frame frame;
  };
  static constexpr int kIndexBits = 12;

  static size_t index_of(uint64_t key) { return (key * 0x9e37'79b9'7f4a'7c15) >> (64 - kIndexBits); }

  std::vector<Entry> entries_;  // empty until one is added, as many a child of fork has no sample
};

}  // namespace nexus::collector
