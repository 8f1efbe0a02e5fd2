// Samples threads from outside, through perf's rings, and makes records of that. The process runs no code of Nexus's for
// it and gets no signal, so the records have no scopes and no clock readings.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "collector/record.h"
#include "collector/sources/perf_rings.h"
#include "collector/unwind/stack_finisher.h"

namespace nexus::collector {

class OutsideSampler {
 public:
  OutsideSampler(std::unique_ptr<PerfRings> rings, uint32_t pid) : rings_(std::move(rings)), pid_(pid) {}

  [[nodiscard]] const PerfRings& rings() const { return *rings_; }

  // On failure errno tells why.
  bool watch(uint32_t tid, PerfRings::Reach reach);
  void unwatch(uint32_t tid);
  [[nodiscard]] bool watches(uint32_t tid) const { return events_.contains(tid); }
  [[nodiscard]] bool watches_any() const { return !events_.empty(); }

  // Takes in what the rings hold. Returns whether the process has begun another program; its earlier samples are dropped.
  bool collect(uint64_t& lost);
  // Makes records of the samples that have been collected. Their times are by CLOCK_MONOTONIC.
  std::vector<Record> take_records(const Host& host, StackFinisher& finisher);
  // Says of a poll that its thread is sampled from outside, and where the time is that samples cannot see. It must
  // come after the collect() that follows the poll.
  void mark(Record& poll, const Host& host);

 private:
  struct Thread {
    std::string name;
    bool has_ended = false;
    uint64_t losses_at_poll = 0;
    bool loss_may_follow_poll = false;
    uint64_t own_sp = 0;  // a place in the stack that it was born with
    // A thread that is born while events are being opened can have two for one CPU, and only the first one counts.
    absl::flat_hash_map<uint32_t, uint64_t> event_of_ring;
  };

  Thread& thread_of(uint32_t tid, const Host& host);
  static Stack unwind(PerfReport& sample, Thread& thread, StackFinisher& finisher);

  std::unique_ptr<PerfRings> rings_;
  uint32_t pid_;
  absl::flat_hash_map<uint32_t, std::vector<base::Descriptor>> events_;
  absl::flat_hash_map<uint32_t, Thread> threads_;
  std::vector<PerfReport> reports_;
  uint64_t losses_ = 0;  // how often the rings have been found too full
  uint64_t earlier_losses_ =
      0;  // before the last collect(), whose loss may be that of a thread which it first shows
};

}  // namespace nexus::collector
