// Divides the CPU clock of a thread that runs for long among its own samples.
//
// A perf event fires in user code only, and its sample gets one period. What the clock shows beyond that was spent in
// the kernel, and goes to the next tick that lands there. Without a perf event, each tick gets all since the last.
// A thread that is sampled from outside has no ticks, and is settled at each poll.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "collector/accounting/ledger.h"
#include "collector/samples/record.h"

namespace nexus::collector {

class CpuMeter {
 public:
  explicit CpuMeter(uint64_t start_ns) : clock_ns_(start_ns), signalled_at_ns_(start_ns) {}

  void add(const Record& record, Ledger& ledger);
  void read_clock(uint64_t cpu_ns);
  // Nothing that the thread did before this moment is wanted.
  void start_window(uint64_t time_ns) { window_start_ns_ = time_ns; }

  // Gives the time that is owed to some of the thread's samples. If it has had none, the time stays owed.
  void close(const Context& context, Ledger& ledger);
  // Starts again at this reading of the clock, with no samples. Returns the time that was owed until then.
  uint64_t restart(uint64_t cpu_ns);

  // Remembers the user and system times, if they were read, to tell what the next tick has met.
  void note_tick_counts(const wire::Readings& readings);
  [[nodiscard]] uint64_t system_ns() const { return system_ns_; }

 private:
  void follow_call(const Record& record);
  void add_perf_sample(const Record& sample, Ledger& ledger);
  void add_tick(const Record& tick, Ledger& ledger);
  void pass_skipped_ticks(const Record& sample, const Ledger& ledger);
  void add_poll_of_outside_samples(const Record& poll, Ledger& ledger);
  void pay_perf_samples(Ledger& ledger);
  void pay(size_t count, uint64_t ns, Ledger& ledger);
  [[nodiscard]] uint64_t periods_unpaid() const;
  [[nodiscard]] uint64_t earned_by_events(uint64_t period_ns) const;
  [[nodiscard]] uint64_t patience_ns(const Ledger& ledger) const;
  void bill_all_but(uint64_t kept_ns, const Context& context, uint64_t observations, Ledger& ledger);
  void write_off_all_but(uint64_t kept_ns, const Context& context, Ledger& ledger);
  void offer_as_spare(const Context& context, Ledger& ledger);

  uint64_t clock_ns_;
  uint64_t owed_ns_ = 0;  // shown by the clock, and not billed yet
  // Perf samples wait here, with their periods, until a reading of the clock has shown their time.
  std::vector<std::pair<Context, uint64_t>> unpaid_;
  uint64_t longest_period_ns_ = 0;  // of the thread's perf events, since ticks last got everything

  uint64_t signalled_at_ns_;             // the CPU clock at the last signal
  uint64_t longest_silence_ns_ = 0;      // between two signals, since the last tick
  Remainder silence_ = Remainder::None;  // why the time before the next signal must not go to its stack
  uint64_t user_ns_ = wire::kUnread;
  uint64_t system_ns_ = wire::kUnread;
  std::optional<uint64_t> window_start_ns_;

  std::optional<Scope> call_;  // the outermost one of the thread's last record
  bool is_call_old_ = false;
  uint64_t last_period_ns_ = 0;       // of the perf event in that record; the maximum without one
  uint64_t own_reading_ns_ = 0;       // the clock in its last record that had it
  uint64_t owed_before_call_ns_ = 0;  // this part of what is owed is surely not that call's

  std::optional<Context> latest_;  // of the last perf sample
  // The samples that share what is owed at the end. Each is drawn from those near which that time has built up.
  std::array<std::shared_ptr<const Context>, 8> spares_;
  uint64_t owed_to_spare_ns_ = 0;
};

}  // namespace nexus::collector
