// Decides which threads are signalled and when: it gives each a perf event while calls are being made, unless it
// switches too often for that, and lets the program rest when none are.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <optional>
#include <random>

#include "base/system.h"
#include "collector/samples/sampling_status.h"
#include "collector/sources/sampling_rate.h"
#include "collector/sources/source.h"
#include "collector/sources/thread_events.h"
#include "collector/sources/timer_requests.h"
#include "collector/sources/unresponsive_threads.h"

namespace nexus::collector {

// It adds no records, and must be read after all sources that do.
class SamplerController : public Source {
 public:
  // It keeps `status` up to date.
  SamplerController(Host& host, const UnresponsiveThreads& unresponsive, SamplingStatus& status);

  // `is_urgent` if the program is waiting, and `is_demanded` if a request wants samples. Returns how long the collector may sleep.
  uint64_t update(uint64_t now_ns, bool is_urgent, bool is_demanded);
  void read(const Turn& turn, Batch& batch) override;
  // Ends all signals; no later update starts them again.
  void stop();
  [[nodiscard]] bool is_sampling() const { return is_sampling_; }
  [[nodiscard]] bool window_has_ended(uint64_t now_ns) const;
  // Whether the process has many threads, and none of them has run for a while.
  [[nodiscard]] bool is_still() const { return is_still_; }
  [[nodiscard]] bool has_perf() const { return has_perf_; }
  ThreadEvents& events() { return events_; }
  // Calls `visit` with the id of each thread that is to be sampled, and with its slot or null.
  template <class Visit>
  void for_each_thread(Visit visit) const {
    for (const auto& [tid, task] : tasks_) visit(tid, task.slot);
  }

 private:
  struct Task {
    uint64_t found_ns = 0;
    uint64_t born_after_ns = 0;  // 0 if that is not known
    uint64_t round = 0;
    const Slot* slot = nullptr;

    bool has_event = false;
    uint64_t asked_period_ns = 0;  // of a repeating event
    const Slot* told_slot = nullptr;
    uint64_t timer_requested_ns = 0;

    std::optional<SwitchMeter> switches{};
    bool has_run = true;  // since its switches were read
    base::Descriptor schedstat{};
  };

  std::optional<uint64_t> pause_of_files(uint64_t now_ns);
  void prepare_threads(bool is_awaited);
  void note_stillness(uint64_t now_ns, bool is_urgent);
  void rest();
  void set_idle(bool is_idle);
  bool is_in_use(uint64_t now_ns);
  void find_threads(uint64_t now_ns, bool is_first);
  void match_slots(uint64_t now_ns);
  void count_switches(uint32_t tid, Task& task) const;
  [[nodiscard]] uint64_t period_for(const Task& task, bool is_armed, uint64_t now_ns) const;
  void equip_all(uint64_t now_ns);
  void equip(uint32_t tid, Task& task, uint64_t now_ns);
  bool open_event(uint32_t tid, Task& task, uint64_t period_ns, Repeats repeats);
  void withdraw_events(uint32_t tid, Task& task);
  [[nodiscard]] uint64_t turn_ns(uint64_t now_ns) const;
  void try_perf();
  void refuse_perf(const std::string& reason);

  Host& host_;
  const UnresponsiveThreads& unresponsive_;
  SamplingStatus& status_;
  SamplingRate rate_;
  ThreadEvents events_;
  TimerRequests timer_requests_;
  std::minstd_rand random_;

  absl::flat_hash_map<uint32_t, Task> tasks_;
  base::Descriptor idle_event_;
  bool has_tried_perf_ = false;
  bool has_perf_ = false;
  bool has_warned_ = false;

  bool is_sampling_ = false;
  bool is_idle_ = false;
  bool is_still_ = false;
  bool is_stopped_ = false;
  bool wants_all_threads_ = false;
  uint64_t round_ = 0;
  uint64_t activity_ = 0;
  uint64_t next_activity_check_ns_ = 0;
  uint64_t last_use_ns_ = 0;
  uint64_t quiet_checks_ = 0;
  uint64_t listed_at_ns_ = 0;
  uint64_t process_cpu_ns_ = 0;
  uint64_t ran_at_ns_ = 0;
  uint64_t next_listing_ns_ = 0;
  uint64_t calm_from_ns_ = 0;
  uint64_t churn_until_ns_ = 0;  // threads have ended lately
};

}  // namespace nexus::collector
