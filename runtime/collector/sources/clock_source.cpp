#include "collector/sources/clock_source.h"

#include <absl/strings/str_cat.h>
#include <fcntl.h>

#include <algorithm>
#include <utility>

#include "collector/process/task_status.h"
#include "collector/sources/open_calls.h"
#include "collector/system/budget.h"

namespace nexus::collector {
namespace {

constexpr uint64_t kCensusInterval = 50 * base::kMillisecond;
// Each kind of reading may take one part in this many of a core.
constexpr uint64_t kReadingShare = 200;

}  // namespace

Record ClockSource::make_record(RecordKind kind) const {
  Record record;
  record.kind = kind;
  record.time_ns = host_.clock.now_ns();
  record.intervals.tick_ns = host_.periods.tick_ns;
  return record;
}

absl::flat_hash_map<uint32_t, const Slot*> ClockSource::list_threads() const {
  absl::flat_hash_map<uint32_t, const Slot*> threads;
  if (counts_all_threads_) {
    // A listing of /proc can skip a thread while others end.
    for (const auto& [tid, file] : polled_) threads[tid] = nullptr;
    for (const uint32_t tid : host_.proc.list_threads()) threads[tid] = nullptr;
  }
  for (const Slot& slot : host_.blocks.slots) {
    if (counts_all_threads_ || slot.shared->armed.load() != 0) threads[slot.shared->tid.load()] = &slot;
  }
  threads.erase(0);
  return threads;
}

uint64_t ClockSource::read_process_clock() const {
  const uint64_t cpu_ns = read_process_cpu_ns(host_.setup.pid);
  return cpu_ns != 0 ? cpu_ns : wire::kUnread;
}

void ClockSource::take_census(bool is_first, Batch& batch) {
  // The threads run on while they are read. In this order, that never passes for the time of unknown ones.
  uint64_t process_ns = read_process_clock();
  const OpenCalls open = find_open_calls(host_);
  const absl::flat_hash_map<uint32_t, const Slot*> threads = list_threads();
  absl::erase_if(polled_, [&](const auto& entry) { return !threads.contains(entry.first); });
  for (const auto& [tid, slot] : threads) {
    Record poll = make_record(RecordKind::Poll);
    const std::optional<Progress> progress = read_progress(host_.proc, tid, polled_[tid]);
    if (!progress) {
      polled_.erase(tid);
      continue;
    }
    poll.readings.cpu_ns = progress->cpu_ns;
    poll.silence = unresponsive_.check(tid, slot, progress->cpu_ns, is_first);
    Context& context = poll.context;
    context.tid = tid;
    if (poll.silence != Remainder::None) context.thread = host_.proc.thread_name(tid);
    context.scopes = open.scopes_of(slot);
    batch.records.push_back(std::move(poll));
  }
  unresponsive_.forget_the_rest();
  if (is_first) process_ns = read_process_clock();
  Record& census = batch.records.emplace_back(make_record(RecordKind::Census));
  if (counts_all_threads_) census.readings.cpu_ns = process_ns;
  census.context.scopes = open.of_all_threads;
}

// A thread's time is settled by the second census after it has gone to sleep. Later ones can wait for news.
bool ClockSource::has_news() {
  const uint64_t process_ns = read_process_clock();
  if (process_ns == wire::kUnread || process_ns >= news_at_process_ns_) {
    news_at_process_ns_ = process_ns + host_.setup.tick_ns;
    quiet_censuses_ = 0;
  }
  return quiet_censuses_++ < 2;
}

// CPU clocks run on across an exec, so only a process's first program can tell how long it took to load. A child of
// fork that has done next to nothing leaves that to the program that it may exec.
bool ClockSource::claim_process() {
  const wire::Setup& setup = host_.setup;
  if (has_claimed_process_ || setup.run_folder[0] == '\0') return false;
  if (setup.forked != 0 && read_process_clock() < wire::kBusyChild) return false;
  has_claimed_process_ = true;
  const std::string path = absl::StrCat(setup.run_folder, "/", setup.proc_pid, ".started");
  return static_cast<bool>(
      base::Descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)));
}

void ClockSource::report_earlier_time(Batch& batch) {
  if (host_.functions.profiled.empty()) return;
  const wire::Setup& setup = host_.setup;
  const Function& first = host_.functions.profiled[0];
  const bool is_first_program = claim_process();
  if (std::exchange(has_reported_earlier_time_, true) || host_.blocks.earlier_cpu_ns == 0 || !is_sampling_)
    return;
  if (setup.forked != 0 ? first.info.all_threads == 0 || host_.blocks.earlier_cpu_ns < setup.tick_ns
                        : !is_first_program)
    return;
  Record& record =
      batch.records.emplace_back(make_record(setup.forked != 0 ? RecordKind::TakenOver : RecordKind::Loaded));
  record.readings.cpu_ns = host_.blocks.earlier_cpu_ns;
  const wire::Relation relation = setup.forked != 0 ? wire::Relation::Other : wire::Relation::Inside;
  record.context = {setup.pid, host_.proc.thread_name(setup.pid), {{first.index, relation}}, nullptr};
}

void ClockSource::mark_window_start(uint64_t now_ns, Batch& batch) {
  const uint64_t start_ns = host_.memory.header().window_start_ns.load();
  if (std::exchange(awaits_window_, start_ns > now_ns) && !awaits_window_) {
    Record& start = batch.records.emplace_back(make_record(RecordKind::WindowStart));
    start.time_ns -= std::min(start.time_ns, base::now_ns() - start_ns);
  }
}

void ClockSource::read(const Turn& turn, Batch& batch) {
  const bool can_read = host_.memory.is_intact() && !host_.proc.is_gone();
  if (can_read) mark_window_start(turn.now_ns, batch);
  const bool was_sampling = std::exchange(is_sampling_, turn.is_sampling);
  const bool stops = was_sampling && !is_sampling_;
  if (can_read) report_earlier_time(batch);
  if (can_read && (was_sampling || is_sampling_)) {
    const bool is_first = std::exchange(counts_all_threads_, host_.functions.wants_all_threads()) !=
                              host_.functions.wants_all_threads() ||
                          !was_sampling;
    const bool is_needed = is_first || stops || turn.flushes;
    if (is_needed || turn.now_ns >= next_census_ns_) {
      const uint64_t pause_ns = pause_after(kReadingShare, [&] {
        if (is_needed || has_news()) take_census(is_first, batch);
      });
      next_census_ns_ = turn.now_ns + std::max(kCensusInterval, pause_ns);
    } else if (counts_all_threads_ && turn.now_ns >= next_calls_poll_ns_) {
      const uint64_t start_ns = base::now_ns();
      batch.records.emplace_back(make_record(RecordKind::OpenCalls)).context.scopes =
          find_open_calls(host_).of_all_threads;
      next_calls_poll_ns_ =
          turn.now_ns + std::min(kCensusInterval, kReadingShare * (base::now_ns() - start_ns));
    }
  }
  if (!stops && !turn.flushes) return;
  Record& mark =
      batch.records.emplace_back(make_record(is_sampling_ ? RecordKind::Flush : RecordKind::SamplingEnd));
  // The clock has stood still since the process was found gone, and the mark must come after all of its records.
  if (host_.proc.is_gone()) ++mark.time_ns;
}

}  // namespace nexus::collector
