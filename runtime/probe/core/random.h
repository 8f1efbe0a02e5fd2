// SplitMix64. It takes integers alone, and is safe in signal handlers.
#pragma once

#include <cstdint>

namespace nexus::probe {

inline uint64_t next_random(uint64_t& state) {
  uint64_t bits = state += 0x9e37'79b9'7f4a'7c15;
  bits = (bits ^ bits >> 30) * 0xbf58'476d'1ce4'e5b9;
  bits = (bits ^ bits >> 27) * 0x94d0'49bb'1331'11eb;
  return bits ^ bits >> 31;
}

}  // namespace nexus::probe
