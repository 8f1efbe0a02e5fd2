// Tells whether a thread is better sampled by the kernel's ticks alone.
//
// The kernel stops and starts a perf event at each of its thread's context switches, which can cost more than the work
// between two switches. Ticks cost nothing there, but they meet only a few points of a loop that keeps step with them.
// So a thread that switches often does without its event for as long as its ticks come as chance would bring them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace nexus::collector {

// A thread that runs for less than this at a time, on average, switches often.
constexpr uint64_t kShortRun = 250'000;

// A thread's counters since its birth.
struct SwitchReading {
  uint64_t time_ns = 0;
  uint64_t cpu_ns = 0;
  uint64_t switches = 0;
  uint64_t queued_ns = 0;  // waiting for a CPU
};

class SwitchMeter {
 public:
  SwitchMeter(const SwitchReading& first, uint64_t tick_ns)
      : tick_ns_(tick_ns), latest_(first), counted_from_(first), tested_from_(first) {}

  void add_reading(const SwitchReading& reading);
  // `system_ns` is the thread's time in the kernel since its birth.
  void add_tick(uint64_t time_ns, uint64_t system_ns);
  // Tests the ticks against the latest reading. Those that came before it must have been added.
  void test_ticks();

  [[nodiscard]] const SwitchReading& latest() const { return latest_; }
  [[nodiscard]] bool prefers_ticks() const { return switches_often_ && ticks_ == Ticks::Fair; }

 private:
  enum class Ticks : uint8_t {
    Untested,
    Fair,
    Doubtful,  // none has come for a while, which a short test can show to be chance
    Unfair,    // only a whole test can lift this
  };

  void begin_test();
  [[nodiscard]] bool queues() const;
  [[nodiscard]] bool is_only_preempted() const;
  [[nodiscard]] double unfairness() const;

  uint64_t tick_ns_;
  SwitchReading latest_;
  SwitchReading counted_from_;
  bool switches_often_ = false;

  Ticks ticks_ = Ticks::Untested;
  SwitchReading tested_from_;
  std::vector<uint64_t> tick_times_ns_;  // since then
  uint64_t first_system_ns_ = 0;         // at the first of those ticks
  uint64_t last_system_ns_ = 0;
  uint64_t ticked_at_cpu_ns_ = 0;  // the first reading after the last tick
  size_t known_ticks_ = 0;
  uint64_t next_verdict_ = 0;  // in expected ticks
};

}  // namespace nexus::collector
