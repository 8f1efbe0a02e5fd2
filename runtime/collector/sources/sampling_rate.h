// Settles the periods at which a process is sampled and watched, and tells its probe.
#pragma once

#include "collector/process/host.h"
#include "collector/samples/record.h"

namespace nexus::collector {

class SamplingRate {
 public:
  explicit SamplingRate(Host& host) : host_(host) {}

  // Every sample counts, also one outside all calls, since it costs the program as much.
  void count(const Record& record);
  // Sets Host::periods. `threads` are being sampled; 0 while sampling rests.
  void update(uint64_t now_ns, size_t threads, bool has_perf);

 private:
  // What has piled up since the newest recording with hz=auto began.
  struct Sampled {
    uint64_t by_events_ns = 0;
    uint64_t by_ticks_ns = 0;
    uint64_t by_looks_ns = 0;
  };

  Host& host_;
  Sampled sampled_;
  uint64_t auto_recordings_ = 0;
  uint64_t updated_at_ns_ = 0;
};

}  // namespace nexus::collector
