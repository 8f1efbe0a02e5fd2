// Samples threads from outside, through perf's rings, and makes records of that. The process runs no code of Nexus's for
// it and gets no signal, so the records have no scopes and no clock readings.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "collector/samples/record.h"
#include "collector/sources/perf_rings.h"
#include "collector/unwind/stack_finisher.h"

namespace nexus::collector {

class OutsideSampler {
 public:
  OutsideSampler(std::unique_ptr<PerfRings> rings, uint32_t pid) : rings_(std::move(rings)), pid_(pid) {}

  [[nodiscard]] const PerfRings& rings() const { return *rings_; }

  // Watches every thread, and those that are born later. The error names a remedy.
  absl::Status watch_all(const ProcFolder& proc);
  // On failure errno tells why.
  bool watch(uint32_t tid, PerfRings::Reach reach);
  void unwatch(uint32_t tid);
  [[nodiscard]] bool watches(uint32_t tid) const { return events_.contains(tid); }
  [[nodiscard]] bool watches_any() const { return !events_.empty(); }

  // Gives the watched threads new events. They keep their old ones if that fails.
  void change_period(uint64_t period_ns, const ProcFolder& proc);

  // Takes in what the rings hold. Returns whether the process has begun another program; its earlier samples are dropped.
  bool collect(uint64_t& lost);
  // Makes records of the samples that have been collected. Their times are by CLOCK_MONOTONIC.
  std::vector<Record> take_records(const ProcFolder& proc, StackFinisher& finisher);
  // Says of a poll that its thread is sampled from outside, and where the time is that samples cannot see. It must
  // come after the collect() that follows the poll. If threads have come to use more CPUs, it adds rings for those.
  void mark(Record& poll, const ProcFolder& proc);

 private:
  // How often something has kept samples of any thread from the rings.
  struct Gaps {
    uint64_t losses = 0;      // the rings were too full
    uint64_t other_cpus = 0;  // threads ran where they have no events
  };

  struct Thread {
    std::string name;
    bool has_ended = false;
    Gaps gaps_at_poll;
    bool was_throttled = false;  // since its last poll
    Remainder gap_after_poll = Remainder::None;
    uint64_t own_sp = 0;  // a place in the stack that it was born with
    // A thread that is born while events are being opened can have two for one CPU, and only the first one counts.
    absl::flat_hash_map<std::pair<uint32_t, uint64_t>, uint64_t> event_of_ring;  // by ring and period
  };

  absl::Status watch_on_new_rings(const ProcFolder& proc);
  bool has_run_elsewhere();
  void follow_to_other_cpus(const ProcFolder& proc);
  Remainder take_gap(Thread& thread) const;
  Thread& thread_of(uint32_t tid, const ProcFolder& proc);
  static Stack unwind(PerfReport& sample, Thread& thread, StackFinisher& finisher);

  std::unique_ptr<PerfRings> rings_;
  uint32_t pid_;
  absl::flat_hash_map<uint32_t, PerfRings::Events> events_;
  size_t inherited_rings_ = 0;  // a thread that is born now inherits events for this many
  bool watches_all_ = false;
  bool has_lacked_cpus_ = false;
  bool can_add_cpus_ = true;
  bool has_checked_cpus_ = false;  // since the last collect()
  int64_t known_elsewhere_ns_ =
      0;  // the part of the open events' time on other CPUs that has been accounted for
  absl::flat_hash_map<uint32_t, Thread> threads_;
  std::vector<PerfReport> reports_;
  Gaps gaps_;
  Gaps earlier_gaps_;  // before the last collect(), whose gaps may be those of a thread which it first shows
};

}  // namespace nexus::collector
