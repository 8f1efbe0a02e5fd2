// One thread's CPU time. While the thread is young its samples wait here: if it ends or goes to sleep soon, they go to
// a pool with its time. Otherwise its meter bills them.
#pragma once

#include <cstdint>
#include <vector>

#include "collector/accounting/cpu_meter.h"
#include "collector/accounting/ledger.h"
#include "collector/samples/record.h"

namespace nexus::collector {

class CpuAccount {
 public:
  // The account counts from this reading of the thread's CPU clock.
  explicit CpuAccount(uint64_t start_ns)
      : start_ns_(start_ns), young_since_ns_(start_ns), clock_ns_(start_ns), meter_(start_ns) {}

  // The highest reading so far, and what samples from outside have shown since.
  [[nodiscard]] uint64_t clock_ns() const { return clock_ns_ + since_reading_ns_; }

  void add(const Record& record, Ledger& ledger);
  void start_window(uint64_t time_ns, Ledger& ledger);
  // Bills all that the clock has shown. What finds no stack goes to `context`. The account can go on afterwards.
  void close(const Context& context, Ledger& ledger) { close(context, {}, ledger); }
  void close_if_brief(const Context& context, Ledger& ledger);

 private:
  void close(const Context& context, const Owners& inside, Ledger& ledger);
  void close_as_found(uint64_t ns, Ledger& ledger);
  void start(const Record& record, Ledger& ledger);
  void grow_up(Ledger& ledger);

  uint64_t start_ns_;
  uint64_t young_since_ns_;
  uint64_t clock_ns_;
  uint64_t since_reading_ns_ = 0;
  bool is_young_ = true;
  bool is_armed_ = false;  // it has started to sample itself, rather than being found
  bool started_blocked_ = false;
  bool was_heard_of_ = false;  // since its last poll
  std::vector<Record> young_records_;
  CpuMeter meter_;
};

}  // namespace nexus::collector
