// Decides which threads are signalled and when: it gives each a perf event while calls are being made, and lets
// the program rest when none are.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <optional>
#include <random>

#include "base/system.h"
#include "collector/samples/sampling_status.h"
#include "collector/sources/timer_requests.h"
#include "collector/sources/unresponsive_threads.h"

namespace nexus::collector {

class SamplerController {
 public:
  // It keeps `status` up to date.
  SamplerController(Host& host, const UnresponsiveThreads& unresponsive, SamplingStatus& status);

  // `is_urgent` if the program is waiting, and `is_demanded` if a request wants samples. Returns how long the collector may sleep.
  uint64_t update(uint64_t now_ns, bool is_urgent, bool is_demanded);
  // Ends all signals; no later update starts them again.
  void stop();
  [[nodiscard]] bool is_sampling() const { return is_sampling_; }
  [[nodiscard]] bool window_has_ended(uint64_t now_ns) const;
  // Calls `visit` with the id of each thread that is to be sampled, and with its slot or null.
  template <class Visit>
  void for_each_thread(Visit visit) const {
    for (const auto& [tid, task] : tasks_) visit(tid, task.slot);
  }

 private:
  struct Task {
    base::Descriptor event{};
    uint64_t period_ns = 0;  // of the event; 0 if it fires once
    uint64_t asked_period_ns = 0;
    uint64_t found_ns = 0;
    uint64_t round = 0;
    bool has_timer_request = false;
    const Slot* slot = nullptr;
  };

  std::optional<uint64_t> pause_of_files(uint64_t now_ns);
  void prepare_threads(bool is_awaited);
  void rest();
  void set_idle(bool is_idle);
  bool is_in_use(uint64_t now_ns);
  void find_threads(uint64_t now_ns, bool is_first);
  void match_slots(uint64_t now_ns);
  void equip(uint32_t tid, Task& task, uint64_t now_ns);
  bool open_event(uint32_t tid, Task& task, uint64_t period_ns, bool repeats);
  static void withdraw_event(Task& task);
  void try_perf();
  void refuse_perf(const std::string& reason);

  Host& host_;
  const UnresponsiveThreads& unresponsive_;
  SamplingStatus& status_;
  TimerRequests timer_requests_;
  std::minstd_rand random_;

  absl::flat_hash_map<uint32_t, Task> tasks_;
  base::Descriptor idle_event_;
  bool has_tried_perf_ = false;
  bool has_perf_ = false;
  bool has_warned_ = false;
  int highest_descriptor_ = 0;

  bool is_sampling_ = false;
  bool is_idle_ = false;
  bool is_stopped_ = false;
  bool wants_all_threads_ = false;
  uint64_t round_ = 0;
  uint64_t activity_ = 0;
  uint64_t next_activity_check_ns_ = 0;
  uint64_t last_use_ns_ = 0;
  uint64_t quiet_checks_ = 0;
  uint64_t next_listing_ns_ = 0;
  uint64_t calm_from_ns_ = 0;
  uint64_t churn_until_ns_ = 0;  // threads have ended lately
};

}  // namespace nexus::collector
