// All that the collector holds of one process, and its loop: take in records, write, and answer the probe.
#pragma once

#include <cstdint>
#include <optional>

#include "collector/listen/windows.h"
#include "collector/session/link.h"
#include "collector/session/pipeline.h"
#include "collector/sinks/file_sink.h"
#include "collector/sinks/trace_drain.h"
#include "collector/sources/blocked_threads.h"
#include "collector/sources/clock_source.h"
#include "collector/sources/paced_threads.h"
#include "collector/sources/ring_source.h"
#include "collector/sources/sampler_controller.h"
#include "collector/unwind/known_code.h"
#include "collector/watcher/watcher.h"

namespace nexus::collector {

class Session {
 public:
  // `board` is null unless the collector listens.
  Session(Host& host, ProcessFiles files, base::Descriptor trace, KnownCode& code, Board* board);

  // Returns once the link is broken and every file is complete.
  void run(Link& link);

 private:
  // Returns how long to sleep.
  uint64_t turn();
  void watch_if_wanted();
  void stop_sampling();
  void write_if_due(uint64_t now_ns, uint32_t flush_ticket, uint32_t finish_ticket);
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
  Pipeline pipeline_;
  OutputFiles outputs_;
  TraceDrain traces_;
  FileSink files_;
  std::optional<Windows> windows_;
  std::optional<Watcher> watcher_;

  uint32_t catch_up_ticket_ = 0;
  uint32_t flush_ticket_ = 0;
  uint32_t finish_ticket_ = 0;
  uint64_t last_write_ns_;
  uint64_t writer_cpu_ns_ = 0;
  bool window_is_written_ = false;
  bool has_given_up_ = false;
};

}  // namespace nexus::collector
