#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "collector/process/blocks.h"
#include "collector/samples/lock_wait.h"
#include "wire/record.h"

namespace nexus::collector {

// A record of a sample ring, copied out and checked.
struct RawSample {
  wire::RecordHeader header;
  std::vector<wire::RecordScope> scopes;
  std::vector<wire::LabelIds> labels;  // one for each of the scopes that has any
  std::vector<uint64_t> frames;
  std::vector<uint64_t> tail;
  std::vector<uint64_t> stack;
  std::vector<wire::Fingerprint> fingerprints;
  std::string target{};     // of a Look
  HoldNews hold{};          // of a HolderLook
  uint64_t wait_start = 0;  // from the mark in the stack of a look, if it has one
  std::vector<uint64_t> await_words{};
  std::vector<uint64_t> general_registers{};  // of the first frame, by DWARF number
};

// Takes the next record, which must lie within the next `words`, and subtracts its size from them. A record that
// is not well formed counts as damage.
bool pop_sample(SharedMemory& memory, Ring& ring, uint64_t& words, RawSample& sample);

}  // namespace nexus::collector
