// What has changed in one file since a sink last heard of it.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "collector/aggregate/function_names.h"
#include "collector/aggregate/measure.h"
#include "collector/process/host.h"
#include "collector/samples/sample.h"
#include "profile/profile.h"

namespace nexus::collector {

// All that tells one sample of a file from another.
struct SampleKey {
  SharedStack stack;
  const Function* function;  // null for a process that has no probe
  wire::Relation relation;
  Activity activity;
  uint32_t tid;  // 0 if it is not known or not kept
  std::string thread;
  uint64_t call = 0;  // of `function`, if that has slower_than
  bool is_allocation = false;
  Contention contention{};

  bool operator==(const SampleKey&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const SampleKey& key) {  // NOLINT(readability-identifier-naming)
    return Hash::combine(std::move(hash), key.stack, key.function, key.relation, key.activity, key.tid,
                         key.thread, key.call, key.contention);
  }
};

// One profile file.
struct OutputSpec {
  std::string pattern;  // absolute; only %p and %% are left in it
  bool is_internal;     // for `nexus run`, which speaks for itself
};

struct Delta {
  size_t output = 0;
  OutputSpec spec;
  bool changed = false;
  absl::flat_hash_map<SampleKey, Values> new_samples;
  // These parts of this delta's samples and earlier ones have named a holder that was none.
  absl::flat_hash_map<SampleKey, Values> withdrawn_samples;

  // These replace what an earlier delta said.
  Layout layout;
  int64_t start_ns = 0;  // of the time in which the file was sampled, since the epoch
  int64_t duration_ns = 0;
  std::vector<profile::CallStats> calls;
  FunctionNames namesakes;
  std::vector<uint64_t> open_calls;  // of the functions with slower_than
  uint64_t lost = 0;
  Remarks remarks;
};

}  // namespace nexus::collector
