#include "collector/session/attachment.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "base/text.h"
#include "collector/process/task_status.h"
#include "collector/session/outside_process.h"
#include "collector/session/pipeline.h"
#include "collector/session/shortages.h"
#include "collector/sinks/profile_builder.h"
#include "collector/sinks/summary.h"
#include "collector/sources/outside_sampler.h"
#include "collector/sources/perf_event.h"
#include "collector/system/budget.h"
#include "collector/system/log.h"

namespace nexus::collector {
namespace {

constexpr size_t kRingOfAttachment = size_t{8} << 20;
// Reading the clocks may take one part in this many of a core.
constexpr uint64_t kCensusShare = 50;

// Accounting keeps only the time that some scope wants.
Scopes whole_process() { return {{.function = wire::kRequestScope, .relation = wire::Relation::Other}}; }

using Clocks = absl::flat_hash_map<uint32_t, uint64_t>;

// A thread that execs takes the process's id, and keeps its own clock. The id's clock then seems to run backwards, or for
// longer than it can have. Returns what must be added, modulo 2^64, to make it go on from where it was.
uint64_t offset_after_exec(uint32_t pid, const Clocks& earlier, const Clocks& later, uint64_t longest_ns) {
  if (!earlier.contains(pid)) return 0;
  const uint64_t from_ns = earlier.at(pid);
  const uint64_t to_ns = later.at(pid);
  if (to_ns >= from_ns && to_ns - from_ns <= longest_ns) return 0;
  std::optional<uint64_t> heirs_ns;
  for (const auto& [tid, cpu_ns] : earlier) {
    if (!later.contains(tid) && cpu_ns <= to_ns) heirs_ns = std::max(heirs_ns.value_or(0), cpu_ns);
  }
  return heirs_ns || to_ns < from_ns ? from_ns - heirs_ns.value_or(0) : 0;
}

}  // namespace

// It is the one source of its own pipeline.
class Attachment::Session : public Source {
 public:
  Session(std::unique_ptr<PerfRings> rings, uint32_t hz, const options::Settings& settings)
      : rings_(std::move(rings)), has_auto_rate_(settings.hz.is_auto), max_depth_(settings.max_depth.frames) {
    wire::FunctionInfo options{};
    options.hz = hz;
    options.omits_times = static_cast<uint8_t>(!settings.timeline);
    recording_ = &recorder_.open(Selection(Selection::Kind::Time, options), 0,
                                 [this](Snapshot snapshot) { name(std::move(snapshot)); });
    status_.period_ns = base::kSecond / hz;
    status_.stack_size_from_outside = rings_->stack_size();
    if (rings_->period_ns() > status_.period_ns) {
      status_.finest_period_ns = rings_->period_ns();
      status_.why_coarse = "the kernel would throttle more; raise sysctl kernel.perf_event_max_sample_rate";
    }
  }

  absl::Status start(uint32_t pid, bool from_birth);
  bool take_in(bool is_last);
  void read(const Turn& turn, Batch& batch) override;
  [[nodiscard]] uint64_t samples() const { return samples_; }
  [[nodiscard]] bool lacks_cpus() const {
    return sampler_ != nullptr && sampler_->rings().count() < online_cpus();
  }
  Result finish();

 private:
  [[nodiscard]] Record make_record(RecordKind kind) const;
  void take_census(bool is_first);
  void follow_auto_rate();
  void name(Snapshot snapshot);

  std::unique_ptr<PerfRings> rings_;  // until the sampler has them
  bool has_auto_rate_;
  uint32_t max_depth_;
  uint32_t pid_ = 0;
  clockid_t process_clock_{};
  KnownCode code_;
  std::unique_ptr<OutsideProcess> process_;
  std::unique_ptr<OutsideSampler> sampler_;
  SamplingStatus status_;
  Functions functions_{true};
  Recorder recorder_{functions_, status_, PerfMap(""), base::now_ns()};
  Pipeline pipeline_{{this}, recorder_, base::now_ns()};
  Recording* recording_ = nullptr;
  Result result_;
  std::vector<Record> records_;  // that the pipeline has not had yet
  Clocks polled_;
  uint64_t census_ns_ = 0;
  uint64_t first_threads_offset_ns_ = 0;
  uint64_t start_ns_ = 0;
  uint64_t end_ns_ = 0;
  uint64_t next_census_ns_ = 0;
  uint64_t samples_ = 0;
  uint64_t sampled_ns_ = 0;  // their periods
};

absl::Status Attachment::Session::start(uint32_t pid, bool from_birth) {
  if (absl::Status status = OutsideProcess::check(pid); !status.ok()) return status;
  pid_ = pid;
  make_the_most_of_limits();
  clock_getcpuclockid(static_cast<pid_t>(pid), &process_clock_);
  process_ = std::make_unique<OutsideProcess>(pid, max_depth_, code_);
  recorder_.set_generated(process_->perf_map());
  sampler_ = std::make_unique<OutsideSampler>(std::move(rings_), pid);
  if (absl::Status status = sampler_->watch_all(process_->proc()); !status.ok()) return status;
  start_ns_ = base::now_ns();
  take_census(true);
  if (from_birth && records_.back().has_cpu_clock()) {
    Record loaded = records_.back();
    loaded.kind = RecordKind::Loaded;
    records_.push_back(std::move(loaded));
  }
  return absl::OkStatus();
}

Record Attachment::Session::make_record(RecordKind kind) const {
  Record record;
  record.kind = kind;
  record.time_ns = base::now_ns();
  record.context.scopes = whole_process();
  record.intervals.tick_ns = process_->tick_ns();
  return record;
}

void Attachment::Session::take_census(bool is_first) {
  // The threads run on while they are read. In this order, that never passes for the time of unknown ones.
  uint64_t process_ns = base::read_clock(process_clock_);
  const ProcFolder& proc = process_->proc();
  // A listing of /proc can skip a thread while others end.
  std::vector<uint32_t> tids = proc.list_threads();
  for (const auto& [tid, cpu_ns] : polled_) tids.push_back(tid);
  std::ranges::sort(tids);
  tids.erase(std::ranges::unique(tids).begin(), tids.end());
  const Clocks earlier = std::exchange(polled_, {});
  const uint64_t earlier_ns = std::exchange(census_ns_, base::now_ns());
  std::optional<size_t> of_first_thread;
  for (const uint32_t tid : tids) {
    Record poll = make_record(RecordKind::Poll);
    const std::optional<uint64_t> cpu_ns = read_cpu_ns(proc, tid);
    if (!cpu_ns) continue;
    polled_[tid] = *cpu_ns;
    if (tid == pid_) of_first_thread = records_.size();
    poll.context.tid = tid;
    poll.readings.cpu_ns = *cpu_ns;
    records_.push_back(std::move(poll));
  }
  if (of_first_thread) {
    const uint64_t longest_ns = base::now_ns() - earlier_ns + (2 * process_->tick_ns());
    first_threads_offset_ns_ += offset_after_exec(pid_, earlier, polled_, longest_ns);
    records_[*of_first_thread].readings.cpu_ns += first_threads_offset_ns_;
  }
  if (is_first) process_ns = base::read_clock(process_clock_);
  Record& census = records_.emplace_back(make_record(RecordKind::Census));
  if (process_ns != 0) census.readings.cpu_ns = process_ns;
}

bool Attachment::Session::take_in(bool is_last) {
  if (end_ns_ == 0) pipeline_.take_in({base::now_ns(), !is_last && is_running(pid_)});
  if (end_ns_ == 0 && has_auto_rate_) follow_auto_rate();
  return end_ns_ == 0;
}

void Attachment::Session::follow_auto_rate() {
  const uint64_t period_ns = auto_period_ns(sampled_ns_);
  if (std::exchange(status_.period_ns, period_ns) != period_ns)
    sampler_->change_period(off_round(period_ns, base::now_ns()), process_->proc());
}

void Attachment::Session::read(const Turn& turn, Batch& batch) {
  const bool is_last = !turn.is_sampling;
  const uint64_t now_ns = turn.now_ns;
  if (is_last || now_ns >= next_census_ns_)
    next_census_ns_ = now_ns + pause_after(kCensusShare, [&] { take_census(false); });
  if (is_last) end_ns_ = records_.emplace_back(make_record(RecordKind::SamplingEnd)).time_ns;
  if (sampler_->collect(batch.lost) && is_running(pid_)) {
    process_ = std::make_unique<OutsideProcess>(pid_, max_depth_, code_);
    recorder_.set_generated(process_->perf_map());
  }
  for (Record& sample : sampler_->take_records(process_->proc(), process_->finisher())) {
    sample.context.scopes = whole_process();
    sampled_ns_ += sample.intervals.perf_ns;
    records_.push_back(std::move(sample));
    ++samples_;
  }
  for (Record& record : records_) {
    if (record.kind == RecordKind::Poll) sampler_->mark(record, process_->proc());
  }
  status_.stack_size_from_outside = sampler_->rings().stack_size();
  if (is_last) sampler_.reset();
  batch.records = std::exchange(records_, {});
}

Attachment::Result Attachment::Session::finish() {
  take_in(true);
  const auto offset_ns = static_cast<int64_t>(base::read_clock(CLOCK_REALTIME) - base::now_ns());
  recording_->deliver({.start_ns = offset_ns + static_cast<int64_t>(start_ns_),
                       .duration_ns = static_cast<int64_t>(end_ns_ - start_ns_),
                       .epoch_offset_ns = offset_ns});
  return std::move(result_);
}

void Attachment::Session::name(Snapshot snapshot) {
  Remarks remarks = snapshot.remarks;
  if (snapshot.sums.rows.empty())
    remarks.notes.emplace_back("the process used no CPU time; attach while it is busy");
  const Binary* program = process_->main_binary();
  ProfileBuilder builder(program, code_.names);
  builder.build(std::move(snapshot));
  const Debuginfod& server = code_.names.debuginfod();
  if (server.is_busy()) say("waiting for debug files from DEBUGINFOD_URLS");
  const auto deadline = std::chrono::steady_clock::now() + Debuginfod::kPatience;
  // A debug file may ask for another, its supplement.
  do {
    server.wait_until(deadline);
  } while (builder.update_names() && std::chrono::steady_clock::now() < deadline);
  result_ = {builder.profile(), std::string(program != nullptr ? base::file_name(program->path) : ""),
             notes_on(builder.profile(), remarks)};
}

absl::StatusOr<Attachment> Attachment::prepare(const options::Settings& settings, uint32_t pid) {
  const uint32_t hz = settings.hz.hz;
  // A process that has just ended has no CPUs, which start() will tell of.
  const Cpus cpus = pid != 0 ? cpus_of_process(pid) : cpus_of_thread(0);
  absl::StatusOr<std::unique_ptr<PerfRings>> rings =
      PerfRings::open(off_round(base::kSecond / hz, base::now_ns()), kRingOfAttachment, cpus);
  if (!rings.ok()) return rings.status();
  return Attachment(std::make_unique<Session>(*std::move(rings), hz, settings));
}

Attachment::Attachment(std::unique_ptr<Session> session) : session_(std::move(session)) {}
Attachment::Attachment(Attachment&& other) noexcept = default;
Attachment::~Attachment() = default;

absl::Status Attachment::start(uint32_t pid, bool from_birth) { return session_->start(pid, from_birth); }
bool Attachment::take_in() { return session_->take_in(false); }
// Until a thread is found on a CPU that has no ring, its time there is unsampled.
uint64_t Attachment::turn_ns() const { return (session_->lacks_cpus() ? 10 : 50) * base::kMillisecond; }
uint64_t Attachment::samples() const { return session_->samples(); }
void Attachment::stop() { session_->take_in(true); }
Attachment::Result Attachment::finish() { return session_->finish(); }

}  // namespace nexus::collector
