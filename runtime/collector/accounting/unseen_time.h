// The process's CPU time that no thread has billed: that of threads which ended before they were found, and the
// first moments of the others. The first samples of new threads, the witnesses, stand for it. What is left when
// there are none is shown as [unsampled].
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <ctime>
#include <optional>
#include <vector>

#include "collector/aggregate/aggregator.h"

namespace nexus::collector {

class UnseenTime {
 public:
  UnseenTime(Host& host, Aggregator& aggregator);

  // Counts from now on.
  void start();
  void stop() { is_on_ = false; }

  void add_witness(Sample sample, uint64_t own_ns);
  void note_ended_thread(uint64_t now_ns) { churn_until_ns_ = now_ns + kWindow; }
  [[nodiscard]] bool has_churn(uint64_t now_ns) const { return now_ns < churn_until_ns_; }
  // For time that is reported in another way.
  void write_off(uint64_t ns) { settled_ns_ += ns; }

  // Notes which calls are open, to know whose the unsampled time is.
  void look_at_calls();
  // The functions with threads=all that were open at the last look.
  [[nodiscard]] const std::vector<wire::RecordScope>& open_calls() const { return open_calls_; }

  // Call after the rings have been drained. `is_forced` leaves nothing for later witnesses.
  void settle(uint64_t now_ns, bool is_forced);

 private:
  static constexpr uint64_t kWindow = 250'000'000;

  // What a thread will bill itself when its long system call returns.
  struct Debt {
    const wire::ThreadSlot* slot;
    uint64_t cpu_seen_ns;
    uint64_t cpu_ns;
  };

  [[nodiscard]] uint64_t interval() const;
  void read_debts();
  // Nothing once the process is gone.
  [[nodiscard]] std::optional<int64_t> balance() const;
  void share_among_witnesses(uint64_t now_ns);
  void report_unsampled(uint64_t ns);

  Host& host_;
  Aggregator& aggregator_;
  clockid_t process_clock_{};
  bool is_on_ = false;
  uint64_t settled_ns_ = 0;
  uint64_t churn_until_ns_ = 0;
  uint64_t next_report_ns_ = 0;
  uint64_t next_debts_ns_ = 0;
  std::vector<Debt> debts_;
  std::vector<std::pair<Sample, uint64_t>> witnesses_;
  std::optional<Sample> last_witness_;
  std::vector<wire::RecordScope> open_calls_;
  absl::flat_hash_map<std::vector<uint32_t>, uint64_t> looks_;  // by the functions that were open
};

}  // namespace nexus::collector
