// All that the collector holds of one process, and its loop: take in records, write, and answer the probe.
#pragma once

#include <cstdint>
#include <optional>

#include "collector/listen/open_requests.h"
#include "collector/session/file_recordings.h"
#include "collector/session/link.h"
#include "collector/session/pipeline.h"
#include "collector/sinks/trace_drain.h"
#include "collector/sources/blocked_threads.h"
#include "collector/sources/clock_source.h"
#include "collector/sources/paced_threads.h"
#include "collector/sources/ring_source.h"
#include "collector/sources/sampler_controller.h"
#include "collector/sources/slow_calls.h"
#include "collector/unwind/known_code.h"
#include "collector/watcher/watcher.h"

namespace nexus::collector {

class Session {
 public:
  // `requests` is null unless the collector listens.
  Session(Host& host, ProcessFiles files, base::Descriptor trace, KnownCode& code, RequestQueue* requests);

  // Returns once the link is broken and every file is complete.
  void run(Link& link);

 private:
  // Returns how long to sleep.
  uint64_t turn();
  void watch_if_wanted();
  void stop_sampling();
  void take_in(Turn turn);
  void write(uint32_t flush_ticket, uint32_t finish_ticket, bool window_ends);
  void write_last();
  void show_progress();
  void give_up();

  Host& host_;
  base::Descriptor run_folder_;
  AddressSpace addresses_;
  SamplingStatus status_;
  UnresponsiveThreads unresponsive_;
  SamplerController controller_;
  ClockSource clocks_;
  Looks looks_;
  RingSource rings_;
  BlockedThreads blocked_;
  PacedThreads paced_;
  SlowCalls slow_calls_;
  Recorder recorder_;
  Pipeline pipeline_;
  OutputFiles outputs_;
  TraceDrain traces_;
  FileSink files_;
  FileRecordings file_recordings_;
  std::optional<OpenRequests> requests_;
  std::optional<Watcher> watcher_;

  uint32_t catch_up_ticket_ = 0;
  uint32_t flush_ticket_ = 0;
  uint32_t finish_ticket_ = 0;
  uint64_t last_write_ns_;
  uint64_t writer_cpu_ns_ = 0;
  bool window_is_written_ = false;
  bool has_counted_waits_ = false;
  bool has_given_up_ = false;
};

}  // namespace nexus::collector
