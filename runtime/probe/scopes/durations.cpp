#include "probe/scopes/durations.h"

#include <algorithm>
#include <array>
#include <utility>

#include "probe/core/process.h"
#include "probe/scopes/call_labels.h"
#include "probe/scopes/value_tallies.h"

namespace nexus::probe {
namespace {

[[gnu::always_inline]] inline void add_to_histogram(const Thread& thread, uint32_t function,
                                                    wire::Tally& tally, size_t bucket) {
  if (!tally.buckets[bucket % wire::kNearBuckets].add_one(bucket)) [[unlikely]] {
    // A program that has overwritten the tally may make an untimed function look timed.
    if (uint64_t* spill = thread.spills.find(function)) ++spill[bucket];
    tally.has_spilled = 1;
  }
}

// Returns the labels that are no longer needed: the call's, or those of the call that it displaces.
wire::LabelsHandle remember_if_slowest(const Thread& thread, wire::Tally& tally, uint64_t start,
                                       uint64_t duration, wire::LabelsHandle labels) {
  wire::SlowCall* fastest = tally.slowest;
  for (wire::SlowCall& call : tally.slowest) {
    if (call.duration < fastest->duration) fastest = &call;
  }
  if (duration <= fastest->duration) return labels;
  return std::exchange(*fastest, {start, duration, thread.tid, labels, thread.name}).labels;
}

void send_record(wire::RingWriter& ring, const wire::CallRecord& call) {
  if (ring.ring() == nullptr) return;
  ring.rewind_if_empty();
  const size_t room = ring.room();
  if (room < wire::kCallRecordWords) return ring.count_loss();
  ring.push(std::bit_cast<std::array<uint64_t, wire::kCallRecordWords>>(call).data(), wire::kCallRecordWords);
  if (room == ring.capacity() / 2) ring_doorbell();
}

}  // namespace

void add_call(Thread& thread, const Function& function, wire::Tally& tally, uint64_t id, uint64_t duration,
              bool was_sampled, wire::LabelsHandle labels) {
  // The counters of two CPUs may differ by a little.
  if (duration > wire::kLongestDuration) duration = 0;
  tally.total += duration;
  tally.min = std::min(tally.min, duration);
  add_to_histogram(thread, function.index, tally, wire::bucket_of(duration));
  const bool is_kept = function.slower_than != 0 && duration >= function.slower_than;
  LabelCounts* const counts = labels != 0 ? thread.labels.find(function.index) : nullptr;
  if (const wire::CallLabels* values = counts != nullptr ? labels_at(labels) : nullptr)
    add_labelled_call(*counts, *values, duration, is_kept);
  release_labels(remember_if_slowest(thread, tally, id, duration, labels));
  if (is_kept) {
    ++tally.kept;
    if (was_sampled || function.info.all_threads != 0 || program.setup.keeps_slow_traces != 0)
      send_record(thread.call_records,
                  {wire::call_id(function.info, thread.slot, id), function.index, thread.tid, id, duration});
  }

  uint64_t slow_path_threshold = wire::kShortDurations;
  if (function.slower_than != 0) slow_path_threshold = std::min(slow_path_threshold, function.slower_than);
  if (function.long_call != 0) slow_path_threshold = std::min(slow_path_threshold, function.long_call);
  for (const wire::SlowCall& call : tally.slowest)
    slow_path_threshold = std::min(slow_path_threshold, call.duration + 1);
  tally.slow_path_threshold = slow_path_threshold;
}

// The tally is whole after each duration, since the process may be killed at any moment.
void add_recent_calls(const Thread& thread, uint32_t function, wire::Tally& tally, uint64_t duration) {
  uint32_t buckets[wire::kRecentCalls];
  int32_t min = INT32_MAX;
  for (size_t i = 0; i < wire::kRecentCalls; ++i) {
    // Only a damaged duration is not short.
    const uint32_t recent = tally.recent[i] % wire::kShortDurations;
    buckets[i] = wire::bucket_of_short(recent);
    min = std::min(min, static_cast<int32_t>(recent));
  }
  tally.min = std::min<uint64_t>(tally.min, min);
  if (LabelCounts* counts = thread.labels.find(function)) add_recent_labelled_calls(*counts, buckets);
  uint64_t total = tally.total;
#pragma GCC unroll 8
  for (size_t left = wire::kRecentCalls; left-- != 0;) {
    std::atomic_ref(tally.recent_count).store(left, std::memory_order_relaxed);
    add_to_histogram(thread, function, tally, buckets[left]);
    std::atomic_ref(tally.total).store(total += tally.recent[left], std::memory_order_release);
  }
  tally.recent[0] = static_cast<uint32_t>(duration);
  std::atomic_ref(tally.recent_count).store(1, std::memory_order_release);
}

}  // namespace nexus::probe
