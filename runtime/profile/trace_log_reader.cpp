#include "profile/trace_log_reader.h"

#include <algorithm>
#include <ranges>

#include "base/strings.h"
#include "profile/slice_writer.h"

namespace nexus::profile {
namespace {

constexpr uint32_t kNoParent = UINT32_MAX;
constexpr size_t kBytesPerNode = 256;
constexpr size_t kBytesPerBucket = 64;

void add_capped(int64_t& sum, int64_t more) { sum = std::min(sum, INT64_MAX - more) + more; }

}  // namespace

TraceLogReader::Thread& TraceLogReader::thread_of(uint32_t tid) {
  const auto [entry, is_new] = threads_.try_emplace(tid);
  if (is_new) {
    entry->second.tid = tid;
    entry->second.root = child_of(kNoParent, tid);
    budget_.charge(2 * kBytesPerNode);
  }
  return entry->second;
}

uint32_t TraceLogReader::child_of(uint32_t parent, uint32_t location) {
  const auto [entry, is_new] = children_.try_emplace(uint64_t{parent} << 32 | location, nodes_.size());
  if (is_new) {
    nodes_.push_back({.parent = parent, .location = location});
    budget_.charge(kBytesPerNode);
  }
  return entry->second;
}

void TraceLogReader::begin_copy(const Thread& thread, OpenCall& call, int64_t time_ns) {
  part_.copy->begin(thread.tid, locations_.names().strings()[nodes_[call.node].location], time_ns);
  call.is_copied = true;
}

void TraceLogReader::end_copy(const Thread& thread, OpenCall& call, bool suspends) {
  if (!std::exchange(call.is_copied, false)) return;
  int64_t earlier_ns = call.earlier_ns;
  add_capped(earlier_ns, clamp_to_range(call.start_ns) - call.start_ns);
  const bool is_part =
      earlier_ns != 0 || (suspends && !functions_[nodes_[call.node].location].lacks_durations);
  part_.copy->end(thread.tid, clamp_to_range(thread.time_ns), suspends,
                  is_part ? std::optional(earlier_ns) : std::nullopt);
}

void TraceLogReader::advance(Thread& thread, int64_t time_ns) {
  // Time goes back only where another run's log follows, with the same thread id.
  while (time_ns < thread.time_ns && !thread.calls.empty()) leave(thread);
  if (!thread.calls.empty())
    add_capped(nodes_[thread.calls.back().node].self_ns,
               clamp_to_range(time_ns) - clamp_to_range(thread.time_ns));
  const int64_t before_ns = std::exchange(thread.time_ns, time_ns);
  const auto [start_ns, end_ns] = part_.range;
  if (part_.copy != nullptr && before_ns < start_ns && start_ns <= time_ns) {
    for (OpenCall& call : thread.calls) begin_copy(thread, call, start_ns);
  }
  if (before_ns <= end_ns && end_ns < time_ns) {
    for (OpenCall& call : std::views::reverse(thread.calls)) end_copy(thread, call, true);
  }
  earliest_ns_ = std::min(earliest_ns_, time_ns);
  latest_ns_ = std::max(latest_ns_, time_ns);
}

uint32_t TraceLogReader::leave(Thread& thread, bool suspends) {
  end_copy(thread, thread.calls.back(), suspends);
  const uint32_t location = nodes_[thread.calls.back().node].location;
  thread.calls.pop_back();
  --thread.open[location];
  return location;
}

void TraceLogReader::end_call(Thread& thread) {
  const OpenCall call = thread.calls.back();
  const uint32_t location = leave(thread);
  const auto ns =
      static_cast<uint64_t>(thread.time_ns - call.start_ns) + static_cast<uint64_t>(call.earlier_ns);
  const int64_t start_ns = std::max(call.start_ns - call.earlier_ns, earliest_ns_);
  if (!is_in_range(start_ns)) return;
  ++functions_[location].ended;
  Timing& timing = functions_[location].timing;
  const size_t buckets = timing.histogram.counts().size();
  timing.min_ns = buckets == 0 ? ns : std::min(timing.min_ns, ns);
  timing.max_ns = std::max(timing.max_ns, ns);
  // A recursive call's time is part of its caller's already.
  if (thread.open.at(location) == 0 || call.earlier_ns != 0) timing.total_ns += ns;
  timing.histogram.add(ns, 1);
  budget_.charge((timing.histogram.counts().size() - buckets) * kBytesPerBucket);
  note_slow_call(timing.slowest,
                 {.start_ns = start_ns, .duration_ns = ns, .tid = thread.tid, .thread = thread.name});
}

bool TraceLogReader::read_event(const TraceLine& event, int64_t time_ns) {
  using Kind = TraceLine::Kind;
  const bool opens = event.kind == Kind::Enter || event.kind == Kind::Resume;
  if (!opens && !locations_.names().contains(event.name)) return false;
  const uint32_t location = locations_.location_of(event.name, budget_);
  if (location == functions_.size()) {
    functions_.emplace_back();
    budget_.charge(kSlowestCalls * sizeof(SlowCall));
  }
  functions_[location].lacks_durations |= event.kind == Kind::Resume && !event.duration_ns;
  Thread& thread = thread_of(event.tid);

  if (opens) {
    advance(thread, time_ns);
    const uint32_t parent = thread.calls.empty() ? thread.root : thread.calls.back().node;
    thread.calls.push_back({.node = child_of(parent, location),
                            .start_ns = time_ns,
                            .earlier_ns = event.duration_ns.value_or(0)});
    ++thread.open[location];
    functions_[location].calls += event.kind == Kind::Enter && is_in_range(time_ns) ? 1 : 0;
    if (part_.copy != nullptr && is_in_range(time_ns)) begin_copy(thread, thread.calls.back(), time_ns);
    return true;
  }
  const auto open = thread.open.find(location);
  if (open == thread.open.end() || open->second == 0 || time_ns < thread.time_ns) return false;
  advance(thread, time_ns);
  // Calls whose exit line was lost end with their caller.
  while (nodes_[thread.calls.back().node].location != location) leave(thread);
  if (event.kind == Kind::Suspend) {
    leave(thread, true);
  } else {
    end_call(thread);
  }
  return true;
}

absl::Status TraceLogReader::add_samples(Profile& profile) {
  MagnitudeSum sum;
  std::map<uint32_t, uint32_t> label_sets;
  for (const Node& leaf : nodes_) {
    if (leaf.self_ns == 0) continue;
    if (!sum.add(leaf.self_ns)) return MagnitudeSum::error();
    Sample& sample = profile.samples.emplace_back();
    sample.values = {leaf.self_ns};
    const Node* node = &leaf;
    for (; node->parent != kNoParent; node = &nodes_[node->parent])
      sample.locations.push_back(node->location);
    sample.locations.shrink_to_fit();
    budget_.charge(sample.locations.size() * sizeof(uint32_t));
    if (budget_.exceeded()) return MemoryBudget::error();

    const auto [entry, is_new] = label_sets.try_emplace(node->location, profile.label_sets.size());
    if (is_new) {
      std::vector<Label>& labels = profile.label_sets.emplace_back();
      if (const std::string& name = threads_.at(node->location).name; !name.empty())
        labels.push_back({.key = "thread", .text = name, .number = std::nullopt, .unit = ""});
      labels.push_back({.key = "tid", .text = "", .number = node->location, .unit = ""});
    }
    sample.label_set = entry->second;
  }
  return absl::OkStatus();
}

absl::StatusOr<Profile> TraceLogReader::finish() {
  for (auto& [tid, thread] : threads_) {
    advance(thread, latest_ns_);
    while (!thread.calls.empty()) leave(thread, true);
  }
  Profile profile;
  profile.sample_types = {{.type = "wall", .unit = "nanoseconds"}};
  profile.duration_ns = clamp_to_range(latest_ns_) - clamp_to_range(std::min(earliest_ns_, latest_ns_));
  locations_.add_to(profile);
  if (absl::Status status = add_samples(profile); !status.ok()) return status;
  for (size_t location = 0; location < functions_.size(); ++location) {
    FunctionCalls& function = functions_[location];
    CallStats& stats = profile.calls.emplace_back();
    stats.function = profile.functions[location].name;
    stats.calls = std::max(function.calls, function.ended);
    if (!function.lacks_durations && !function.timing.slowest.empty())
      stats.timing = std::move(function.timing);
  }
  return profile;
}

void TraceLogReader::begin_slice(uint32_t tid, std::string_view name, int64_t time_ns) {
  read_event({.tid = tid, .time_ns = time_ns, .kind = TraceLine::Kind::Enter, .name = name}, time_ns);
}

bool TraceLogReader::end_slice(uint32_t tid, int64_t time_ns, bool suspends,
                               std::optional<int64_t> earlier_ns) {
  Thread& thread = thread_of(tid);
  advance(thread, time_ns);
  if (thread.calls.empty()) return false;
  OpenCall& call = thread.calls.back();
  call.earlier_ns = earlier_ns.value_or(0);
  FunctionCalls& function = functions_[nodes_[call.node].location];
  function.lacks_durations |= suspends && !earlier_ns;
  function.extra_slices += (earlier_ns ? *earlier_ns != 0 : suspends) && is_in_range(call.start_ns) ? 1 : 0;
  if (suspends) {
    leave(thread, true);
  } else {
    end_call(thread);
  }
  return true;
}

void TraceLogReader::name_thread(uint32_t tid, std::string_view name) {
  // The kernel's names have 15 bytes, which may each be spelled \xNN.
  constexpr size_t kLongestName = 64;
  if (name.empty()) return;
  Thread& thread = thread_of(tid);
  thread.name = base::cut_to(name.substr(0, 4 * kLongestName), kLongestName);
  if (part_.copy != nullptr) part_.copy->writer().name_thread(tid, thread.name);
}

absl::StatusOr<Reading> TraceLogReader::finish_slices() {
  if (functions_.empty()) return absl::InvalidArgumentError("the trace has no calls");
  for (FunctionCalls& function : functions_) {
    // A coroutine may have begun before the trace.
    function.calls = std::max<uint64_t>(is_in_range(earliest_ns_) && is_in_range(latest_ns_) ? 1 : 0,
                                        function.calls - function.extra_slices);
    // As in a log, a start counts from the first event.
    for (SlowCall& call : function.timing.slowest) call.start_ns -= earliest_ns_;
  }
  absl::StatusOr<Profile> profile = finish();
  if (!profile.ok()) return profile.status();
  return Reading{
      .profile = *std::move(profile), .skipped = {}, .trace = TraceOrigins{earliest_ns_, earliest_ns_}};
}

}  // namespace nexus::profile
