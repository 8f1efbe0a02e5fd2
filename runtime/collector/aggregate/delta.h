// What the collector's loop hands to its writing thread.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "collector/host.h"
#include "collector/unwind/stack.h"
#include "profile/profile.h"
#include "wire/record.h"

namespace nexus::collector {

// All that tells one sample of a file from another.
struct SampleKey {
  Stack stack;
  const Function* function;
  wire::Relation relation;
  bool blocked;
  uint32_t tid;  // 0 if it is not known or not kept
  std::string thread;

  bool operator==(const SampleKey&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const SampleKey& key) {  // NOLINT(readability-identifier-naming)
    return Hash::combine(std::move(hash), key.stack, key.function, key.relation, key.blocked, key.tid,
                         key.thread);
  }
};

struct Weight {
  uint64_t count = 0;
  uint64_t ns = 0;

  Weight& operator+=(const Weight& more) {
    count += more.count;
    ns += more.ns;
    return *this;
  }
};

// One profile file.
struct OutputSpec {
  std::string pattern;  // absolute; only %p and %% are left in it
  uint32_t hz;
  bool wall;
  uint64_t started_ns;
  bool is_internal;  // for `nexus run`, which speaks for itself
};

struct Delta {
  size_t output;
  OutputSpec spec;
  bool changed;
  absl::flat_hash_map<SampleKey, Weight> new_samples;
  std::vector<profile::CallStats> calls;
  profile::Sampling sampling;
  std::vector<std::string> notes;  // for the summary
};

}  // namespace nexus::collector
