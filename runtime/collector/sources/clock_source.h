// Reads the CPU clocks of the program's threads, and of the whole process, from outside. No signal reports the
// time of a thread that has gone to sleep, that blocks the signal or that was never found, but these clocks do.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>

#include "collector/process/host.h"
#include "collector/sources/source.h"
#include "collector/sources/unresponsive_threads.h"

namespace nexus::collector {

class ClockSource : public Source {
 public:
  ClockSource(Host& host, UnresponsiveThreads& unresponsive) : host_(host), unresponsive_(unresponsive) {}

  void read(const Turn& turn, Batch& batch) override;

 private:
  [[nodiscard]] Record make_record(RecordKind kind) const;
  [[nodiscard]] absl::flat_hash_map<uint32_t, const Slot*> list_threads() const;
  [[nodiscard]] uint64_t read_process_clock() const;
  bool has_news();
  bool claim_process();
  void report_earlier_time(Batch& batch);
  void mark_window_start(uint64_t now_ns, Batch& batch);
  void take_census(bool is_first, Batch& batch);

  Host& host_;
  UnresponsiveThreads& unresponsive_;
  bool is_sampling_ = false;
  bool counts_all_threads_ = false;
  bool has_claimed_process_ = false;
  bool has_reported_earlier_time_ = false;
  bool awaits_window_ = false;
  uint64_t next_census_ns_ = 0;
  uint64_t news_at_process_ns_ = 0;
  uint64_t quiet_censuses_ = 0;
  uint64_t next_calls_poll_ns_ = 0;
  absl::flat_hash_map<uint32_t, base::Descriptor> polled_;  // in the last census, with their clocks' files
};

}  // namespace nexus::collector
