// A scheduler, a probe, a watcher and a collector on paper. A test tells a thread what to do; the thread keeps the
// truth, and makes the records that the real ones would.
#pragma once

#include <cstdint>
#include <map>
#include <random>
#include <vector>

#include "collector/samples/record.h"
#include "wire/tick_pace.h"

namespace nexus::collector {

constexpr uint64_t kUs = 1'000;
constexpr uint64_t kMs = 1'000 * kUs;
constexpr uint64_t kTick = 4 * kMs;
constexpr uint64_t kCensus = 50 * kMs;
constexpr uint64_t kFirstCensus = 1'000 * kMs;

struct Machine {
  bool has_perf = true;
  bool has_timers = true;
  bool is_wall = false;
  bool counts_all_threads = false;  // and a call with threads=all is open elsewhere all the time
  double missed_ticks = 0;          // the part of them
  double lost_records = 0;
  uint64_t period_ns = kMs;
};

// A place is a stack of one frame, and 0 stands for none.
using Place = uint64_t;

// Nanoseconds, as they were spent or as they were billed.
struct Totals {
  std::map<std::pair<Place, Activity>, uint64_t> in_calls;
  std::map<Remainder, uint64_t> remainders;
  std::map<uint32_t, uint64_t> off_cpu_by_thread;
  uint64_t cpu_ns = 0;

  [[nodiscard]] double at(Place place, Activity activity = Activity::Running) const;
  [[nodiscard]] double named(Remainder remainder) const;
  [[nodiscard]] double in_all_calls(Activity activity) const;
  void add(const Totals& more);
};

class History {
 public:
  History(const Machine& machine, uint64_t seed) : machine(machine), random(seed), seed_(seed) {}

  uint64_t between(uint64_t least, uint64_t most) { return least + (random() % (most - least + 1)); }
  bool happens(double chance) { return chance != 0 && std::uniform_real_distribution<>()(random) < chance; }

  // All records, as they reach the collector. Each may be up to `disorder_ns` late.
  std::vector<Record> records(uint64_t disorder_ns = 0);
  // Runs the accounting over them.
  Totals account(uint64_t disorder_ns = 0);

  Machine machine;
  std::mt19937_64 random;
  Totals truth;
  uint64_t ticks = 0;  // that were signalled

 private:
  friend class SimulatedThread;

  uint64_t seed_;
  uint32_t last_tid_ = 0;
  std::vector<Record> records_;
  std::map<uint64_t, uint64_t> process_gains_ns_;  // by the census that first shows them
};

class SimulatedThread {
 public:
  // It is born this long after the first census.
  SimulatedThread(History& history, uint64_t birth_ns);

  // The first call makes the thread sample itself.
  void enter();
  void leave();
  // The collector finds the thread after it has run this much more.
  void be_found_after(uint64_t cpu_ns) { found_at_cpu_ns_ = cpu_ns_ + cpu_ns; }

  void compute(Place place, uint64_t ns) { pass(place, ns, Activity::Running, false); }
  // Signals wait until it returns.
  void system_call(Place place, uint64_t ns);
  // A hypervisor has the CPU. The thread's clock runs on, and neither ticks nor samples come.
  void lose_cpu(Place place, uint64_t ns);
  void sleep(Place place, uint64_t ns);
  void sleep_on(uint64_t ns) { pass(place_, ns, Activity::Asleep, true); }
  void wait_for_cpu(Place place, uint64_t ns);
  // Pauses its perf event, and resumes the one with this period.
  void use_event(uint64_t period_ns);
  void block_signals(bool blocks);
  // The watcher gets no CPU for this long.
  void hold_up_watcher(uint64_t ns);
  void end();

  [[nodiscard]] uint64_t age_ns() const { return time_ns_ - birth_ns_; }

 private:
  void pass(Place place, uint64_t ns, Activity activity, bool in_kernel);
  void meet_events(Activity activity, bool in_kernel);
  void deliver_signals();
  void look(Activity activity);
  void poll();
  void arm();
  [[nodiscard]] Record make(RecordKind kind, bool has_stack) const;
  void send_own(Record record, bool reads_clock);

  History& history_;
  const Machine& machine_;
  uint32_t tid_;
  uint64_t birth_ns_;
  uint64_t time_ns_;
  Place place_ = 0;
  std::vector<Scope> calls_;

  uint64_t cpu_ns_ = 0;
  wire::Readings counters_{0, 0, 0, 0, 0};
  uint64_t next_look_ns_;
  uint64_t held_up_ns_ = 0;
  uint64_t next_perf_cpu_ns_ = UINT64_MAX;
  uint64_t found_at_cpu_ns_ = UINT64_MAX;
  uint64_t period_ns_ = 0;
  std::map<uint64_t, uint64_t> rests_of_periods_ns_;  // of paused events
  wire::TickPace pace_{};
  uint64_t next_tick_cpu_ns_ = 0;

  bool is_counted_ = false;  // its clocks count toward the truth
  bool is_armed_ = false;
  bool is_known_ = false;
  bool blocks_signals_ = false;
  bool tick_is_pending_ = false;
  bool perf_is_pending_ = false;
  bool had_perf_sample_ = false;
  bool has_lost_cpu_ = false;
  bool is_losing_ = false;
  bool is_in_first_call_ = false;
  bool reports_start_ = false;
  uint64_t armed_at_cpu_ns_ = 0;
  uint64_t signalled_at_cpu_ns_ = 0;
  uint64_t perf_sampled_at_ns_ = 0;
  uint64_t ticked_system_ns_ = 0;
  uint64_t counted_off_ns_ = 0;
  uint64_t counted_sleeps_ = 0;
  uint64_t looked_at_cpu_ns_ = 0;
  uint64_t looked_at_switches_ = 0;
  uint64_t cpu_in_proc_ns_ = 0;  // it is brought up to date at each switch and tick
  bool was_seen_off_cpu_ = false;
};

}  // namespace nexus::collector
