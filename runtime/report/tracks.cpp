#include "report/tracks.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <map>

#include "profile/thread_state.h"
#include "profile/time_range.h"
#include "report/threads.h"
#include "report/wake_ups.h"

namespace nexus::report {
namespace {

// Linux gives no thread an id as high as this.
constexpr uint32_t kFirstMadeUpId = 1U << 22;

// One span of a sample, with its part of the sample's value.
struct TimedPart {
  profile::Span span;
  int64_t ns;
  const profile::Sample* sample;
};

struct ThreadParts {
  std::string name;
  uint32_t tid = 0;  // 0 if the time is that of no single thread
  int64_t ns = 0;
  std::vector<TimedPart> parts;
};

uint32_t tid_in(const std::vector<profile::Label>& labels) {
  const profile::Label* tid = find_label(labels, "tid");
  const int64_t number = tid != nullptr ? tid->number.value_or(0) : 0;
  return number > 0 && number < kFirstMadeUpId ? static_cast<uint32_t>(number) : 0;
}

// One track, on which stacks follow each other. The frames that two in a row share are one slice.
class StackTrack {
 public:
  StackTrack(profile::SliceWriter& slices, uint32_t id) : slices_(slices), id_(id) {}

  [[nodiscard]] int64_t end_ns() const { return end_ns_; }
  void add(const std::vector<std::string_view>& stack, int64_t start_ns, int64_t ns) {
    // A sample's place is known only to about its length, so a smaller gap is none.
    constexpr int64_t kLargestShift = 1'000'000;
    const bool follows = start_ns - end_ns_ <= std::min(ns / 2, kLargestShift);
    close(follows ? static_cast<size_t>(std::ranges::mismatch(open_, stack).in1 - open_.begin()) : 0);
    if (!follows) end_ns_ = start_ns;
    while (open_.size() < stack.size()) slices_.begin(id_, open_.emplace_back(stack[open_.size()]), end_ns_);
    end_ns_ += ns;
  }
  void close(size_t depth = 0) {
    for (; open_.size() > depth; open_.pop_back()) slices_.end(id_, end_ns_);
  }

 private:
  profile::SliceWriter& slices_;
  uint32_t id_;
  int64_t end_ns_ = 0;
  std::vector<std::string_view> open_;
};

class TrackMaker {
 public:
  TrackMaker(const profile::Profile& profile, profile::SliceWriter& slices)
      : profile_(profile),
        slices_(slices),
        table_(profile),
        timeline_(profile.timeline.value_or(profile::Timeline())),
        origin_ns_(std::clamp<int64_t>(profile.time_ns, 0, timeline_.covered.start_ns)) {}

  // The heaviest first. They are named as in `top --threads`, so a thread that was renamed is there twice.
  std::vector<ThreadParts> threads() {
    std::map<std::pair<std::string, uint32_t>, ThreadParts> found;
    for (const profile::Sample& sample : profile_.samples) {
      const std::vector<profile::Label>& labels = profile_.label_sets[sample.label_set];
      const bool is_suspended = state_in(sample) == profile::ThreadState::Suspended;
      ThreadParts& thread = found[{is_suspended ? std::string(profile::kSuspended) : thread_name_in(labels),
                                   is_suspended ? 0 : tid_in(labels)}];
      for_each_span(sample.spans, sample.values[profile_.default_type],
                    [&](const profile::Span& span, int64_t ns) {
                      if (ns <= 0) return;
                      thread.parts.push_back({span, ns, &sample});
                      thread.ns += ns;
                    });
    }
    std::vector<ThreadParts> threads;
    for (auto& [key, thread] : found) {
      std::tie(thread.name, thread.tid) = key;
      threads.push_back(std::move(thread));
    }
    std::ranges::sort(threads, {}, [](const ThreadParts& each) {
      return std::tuple(-each.ns, each.tid, std::string_view(each.name));
    });
    return threads;
  }

  // Time that is no single thread's overlaps, and takes as many tracks as that needs.
  void write(ThreadParts thread) {
    constexpr size_t kMostTracks = 256;
    std::ranges::sort(thread.parts, {}, [](const TimedPart& part) {
      return std::tuple(part.span.start_ns, part.span.end_ns, part.sample);
    });
    std::vector<StackTrack> tracks;
    for (const TimedPart& part : thread.parts) {
      const int64_t start_ns = part.span.start_ns - origin_ns_;
      const int64_t latest_ns = start_ns + std::max(part.span.duration_ns() - part.ns, part.ns / 2);
      auto track =
          std::ranges::find_if(tracks, [&](const StackTrack& each) { return each.end_ns() <= latest_ns; });
      if (track == tracks.end() && tracks.size() < (thread.tid != 0 ? 1 : kMostTracks)) {
        const uint32_t id = thread.tid != 0 && used_tids_.insert(thread.tid).second ? thread.tid : next_id_++;
        slices_.writer().name_thread(id, thread.name);
        track_ids_[{thread.name, thread.tid}] = id;
        tracks.emplace_back(slices_, id);
        track = std::prev(tracks.end());
      } else if (track == tracks.end()) {
        track = std::ranges::min_element(tracks, {}, &StackTrack::end_ns);
      }
      track->add(stack_of(*part.sample), start_ns, part.ns);
    }
    for (StackTrack& track : tracks) track.close();
  }

  void write_wake_ups() {
    for (const WakeUp& wake_up : find_wake_ups(profile_, table_)) {
      const auto waker = track_ids_.find({std::string(wake_up.waker), wake_up.waker_tid});
      const auto woken = track_ids_.find({std::string(wake_up.thread), wake_up.tid});
      if (wake_up.waker_tid == 0 || waker == track_ids_.end() || woken == track_ids_.end()) continue;
      slices_.writer().write_wake_up(waker->second, woken->second,
                                     static_cast<uint64_t>(wake_up.time_ns - origin_ns_));
    }
  }

  void write_slow_calls() {
    std::vector<profile::RankedCall> calls = slowest_calls(profile_);
    std::ranges::sort(calls, {}, [](const profile::RankedCall& ranked) { return ranked.call.start_ns; });
    const profile::Interval covered = timeline_.covered;
    std::vector<int64_t> ends_ns;  // by track
    for (const auto& [function, rank, call] : calls) {
      const int64_t start_ns =
          std::max(interval_of(call).start_ns, timeline_.range ? covered.start_ns : origin_ns_);
      const int64_t end_ns = std::min(interval_of(call).end_ns, timeline_.range ? covered.end_ns : INT64_MAX);
      if (end_ns < start_ns) continue;
      const auto track = static_cast<uint32_t>(
          std::ranges::find_if(ends_ns, [&](int64_t ns) { return ns <= start_ns; }) - ends_ns.begin());
      if (track == ends_ns.size()) {
        ends_ns.emplace_back();
        slices_.writer().name_track(next_id_ + track, "slow calls");
      }
      slices_.begin(next_id_ + track,
                    absl::StrCat(function, " #", rank, call.thread.empty() ? "" : " on ", call.thread),
                    start_ns - origin_ns_);
      slices_.end(next_id_ + track, (ends_ns[track] = end_ns) - origin_ns_);
    }
  }

 private:
  // It also leaves the sample's frames in `frames_`.
  profile::ThreadState state_in(const profile::Sample& sample) {
    table_.frames_of(sample, frames_);
    return state_of(table_, frames_, profile_.label_sets[sample.label_set]);
  }

  // The other states have a leaf that names them already.
  const std::vector<std::string_view>& stack_of(const profile::Sample& sample) {
    const bool is_blocked = state_in(sample) == profile::ThreadState::Blocked;
    stack_.clear();
    for (const uint32_t frame : frames_) stack_.emplace_back(table_.names()[table_.frames()[frame].name]);
    if (is_blocked || stack_.empty()) stack_.emplace_back(is_blocked ? "[blocked]" : "[no stack]");
    return stack_;
  }

  const profile::Profile& profile_;
  profile::SliceWriter& slices_;
  const profile::FrameTable table_;
  const profile::Timeline timeline_;
  const int64_t origin_ns_;
  absl::flat_hash_set<uint32_t> used_tids_;
  std::map<std::pair<std::string, int64_t>, uint32_t> track_ids_;  // by the name and tid of a thread
  uint32_t next_id_ = kFirstMadeUpId;
  std::vector<uint32_t> frames_;
  std::vector<std::string_view> stack_;
};

}  // namespace

void write_tracks(const profile::Profile& profile, profile::SliceWriter& slices) {
  TrackMaker maker(profile, slices);
  for (ThreadParts& thread : maker.threads()) maker.write(std::move(thread));
  maker.write_wake_ups();
  maker.write_slow_calls();
}

uint32_t lowest_tid(const profile::Profile& profile) {
  uint32_t lowest = kFirstMadeUpId;
  for (const std::vector<profile::Label>& labels : profile.label_sets) {
    if (const uint32_t tid = tid_in(labels); tid != 0) lowest = std::min(lowest, tid);
  }
  return lowest;
}

}  // namespace nexus::report
