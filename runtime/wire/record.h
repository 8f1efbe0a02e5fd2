// One record of a sample ring: a RecordHeader, then scopes, frames, tail frames, stack words and fingerprints.
#pragma once

#include <cstddef>
#include <cstdint>

#include "wire/blocks.h"

namespace nexus::wire {

constexpr size_t kMaxRecordScopes = 32;
constexpr size_t kMaxFingerprints = 8;
// Less time off the CPU than this is the noise of reading two clocks.
constexpr uint64_t kShortestWait = 20'000;

struct Registers {
  uint64_t key;  // see unwind_rule.h
  uint64_t sp;
  uint64_t fp;
  uint64_t link;  // 0 where there is none, or it is not known
};

enum class Ending : uint8_t {
  Complete,
  Truncated,
  Incomplete,
  NoRule,  // the collector goes on from `registers`, in the copy of the stack
};

enum class SampleKind : uint8_t {
  Running,
  Witness,       // of a thread that had not been sampled; it stands for CPU time that no signal saw
  Blocked,       // from the watcher: the frame pointer is not known
  StillBlocked,  // more time for the watch's last Blocked sample
};

struct RecordHeader {
  uint32_t words;  // of the whole record
  uint32_t tid;
  uint32_t stack_words;
  uint32_t watch;
  uint16_t frames;
  uint16_t tail_frames;
  uint8_t scopes;
  uint8_t fingerprints;
  SampleKind kind;
  Ending ending;
  Ending tail_ending;
  uint64_t weight_ns;  // of a Witness: the most that can be its own
  uint64_t waited_ns;  // for a CPU, since the thread's last sample
  ThreadName thread;
  Registers registers;
  uint64_t stack_start;  // the address of the first stack word
  // Running: the frame record from which the tail was walked. Blocked: the frame of the innermost scope.
  uint64_t anchor;
};
constexpr size_t kRecordHeaderWords = sizeof(RecordHeader) / 8;

// Set in a tail frame whose caller was found by assuming a frame pointer.
constexpr uint64_t kGuessed = uint64_t{1} << 63;

enum class Relation : uint8_t { Inside, Carried, Other };

// Innermost first, and Inside before Carried before Other.
struct RecordScope {
  uint32_t function;
  Relation relation;
  uint8_t slow;  // the call has reached slower_than
  uint64_t call;
};

// Which file was loaded at an address when the sample was taken.
struct Fingerprint {
  uint64_t start;
  uint64_t hash;
};

// The first bytes of a module hold its headers and, as a rule, its build id.
constexpr size_t kFingerprintedWords = 128;
inline uint64_t hash_module(const uint64_t* words) {
  uint64_t hash = 0;
  for (size_t i = 0; i < kFingerprintedWords; ++i) {
    hash = (hash ^ words[i]) * 0x9e37'79b9'7f4a'7c15;
    hash ^= hash >> 29;
  }
  return hash;
}

}  // namespace nexus::wire
