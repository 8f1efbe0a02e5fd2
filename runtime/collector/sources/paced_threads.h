// Where there are no perf events: picks the threads that may keep step with the kernel's tick, and has them examined.
// It adds no records, and must be read after the ClockSource, whose polls it uses.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>

#include "collector/samples/sampling_status.h"
#include "collector/sources/source.h"
#include "collector/watcher/between_ticks.h"

namespace nexus::collector {

class PacedThreads : public Source {
 public:
  PacedThreads(const Host& host, SamplingStatus& status) : host_(host), status_(status) {}

  void read(const Turn& turn, Batch& batch) override;

 private:
  struct Thread {
    uint64_t polled_at_ns = 0;
    uint64_t cpu_ns = 0;
    uint64_t next_examination_ns = 0;
    uint64_t pause_ns = base::kSecond;  // it grows with each examination
  };

  void consider(const Record& poll);

  const Host& host_;
  SamplingStatus& status_;
  absl::flat_hash_map<uint32_t, Thread> threads_;
  std::optional<BetweenTicks> sampler_;
};

}  // namespace nexus::collector
