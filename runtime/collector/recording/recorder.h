// Hands each sample of a process to the open recordings that want it.
#pragma once

#include <list>

#include "collector/recording/live_blocks.h"
#include "collector/recording/other_threads.h"
#include "collector/samples/batch.h"

namespace nexus::collector {

class Recorder {
 public:
  // `status` tells how the process is sampled, and `generated` names the code that it generates.
  Recorder(const Functions& functions, const SamplingStatus& status, PerfMap generated, uint64_t seed)
      : functions_(functions), status_(status), generated_(std::move(generated)), seed_(seed) {}

  // The recording lasts until it is closed. It gets what happens from `from_ns` on.
  Recording& open(Selection selection, uint64_t from_ns, Recording::Sink sink);
  // For a recording of a file: it gets the samples of this function too. Such a recording is never closed.
  void route(const Function& function, Recording& recording);
  void close(Recording& recording);

  // Takes all of the batch but its records.
  void add(const Batch& batch);
  // Whether so much waits for calls that may be slow that the next batch should list the open calls.
  [[nodiscard]] bool is_crowded() const {
    return pending_.is_crowded() || blocks_.is_crowded() || others_.is_crowded();
  }
  void set_generated(PerfMap generated) { generated_ = std::move(generated); }

 private:
  using Recordings = absl::InlinedVector<Recording*, 4>;
  Recordings candidates_for(const Sample& sample);
  std::optional<Selection::Choice> choose(Recording& recording, const Sample& sample);
  void add(const Call& call);
  [[nodiscard]] Span span_in_call(const Sample& sample) const;
  void add(const Sample& sample, const std::shared_ptr<const Wake>& wake);
  void add_samples(const Batch& batch);
  void add(const HeapEvent& event);

  const Functions& functions_;
  const SamplingStatus& status_;
  PerfMap generated_;
  bool is_generated_fresh_ = false;
  uint64_t seed_;
  Wakers wakers_{seed_};
  std::list<Recording> recordings_;
  std::vector<Recording*> of_process_;
  absl::flat_hash_map<uint32_t, std::vector<Recording*>> by_function_;
  absl::flat_hash_set<Recording*> grown_;  // in this batch
  size_t known_functions_ = 0;
  absl::flat_hash_map<CallId, Span> ended_;  // the slow calls of this batch
  PendingCalls pending_;
  OtherThreads others_;
  LiveBlocks blocks_;
};

}  // namespace nexus::collector
