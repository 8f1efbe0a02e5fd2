#include "collector/sources/paced_threads.h"

#include <algorithm>

#include "collector/accounting/arithmetic.h"
#include "collector/system/threads.h"

namespace nexus::collector {
namespace {

constexpr uint64_t kShortestStretch = 40 * base::kMillisecond;
constexpr uint64_t kLongestPause = 16 * base::kSecond;

}  // namespace

// A thread that hardly runs does not matter, and one that never sleeps has no pace.
void PacedThreads::consider(const Record& poll) {
  Thread& thread = threads_[poll.context.tid];
  const uint64_t elapsed_ns = above(poll.time_ns, thread.polled_at_ns);
  if (elapsed_ns < kShortestStretch) return;
  const uint64_t ran_ns = above(poll.readings.cpu_ns, std::exchange(thread.cpu_ns, poll.readings.cpu_ns));
  const bool is_first = std::exchange(thread.polled_at_ns, poll.time_ns) == 0;
  if (is_first || ran_ns < elapsed_ns / 100 || ran_ns + host_.setup.tick_ns > elapsed_ns ||
      poll.time_ns < thread.next_examination_ns) {
    return;
  }
  if (!sampler_ && are_threads_plentiful())
    try_to_start([this] { sampler_.emplace(host_, host_.periods.steady_ns); });
  if (sampler_ && !sampler_->examine(poll.context.tid)) return;
  thread.next_examination_ns = poll.time_ns + thread.pause_ns;
  thread.pause_ns = std::min(2 * thread.pause_ns, kLongestPause);
}

void PacedThreads::read(const Turn& turn, Batch& batch) {
  if (sampler_) status_.in_lockstep_ns += sampler_->take_missed_ns();
  // An emulator delivers signals when it likes.
  if (!turn.is_sampling || host_.memory.is_confined() || status_.finest_period_ns == 0 ||
      is_emulated(host_.setup) || host_.setup.under_valgrind != 0) {
    sampler_.reset();
    threads_.clear();
    return;
  }
  if (sampler_) sampler_->set_period(host_.periods.steady_ns);
  for (const Record& record : batch.records) {
    if (record.kind == RecordKind::Poll) consider(record);
    if (record.kind != RecordKind::Census) continue;
    absl::erase_if(threads_, [&](const auto& entry) {
      return entry.second.polled_at_ns + base::kSecond < record.time_ns;
    });
  }
}

}  // namespace nexus::collector
