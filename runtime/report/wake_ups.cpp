#include "report/wake_ups.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <tuple>
#include <utility>

#include "profile/holders.h"
#include "profile/label_names.h"
#include "profile/thread_state.h"
#include "profile/time_range.h"

namespace nexus::report {
namespace {

// A sample's place in time is known to about this much.
constexpr int64_t kSlackNs = 2'000'000;

// A span that was not merged, on its thread.
struct Stretch {
  int64_t start_ns;
  int64_t end_ns;
  const profile::Sample* sample;
  const profile::Label* waker;  // null if the sample has none

  [[nodiscard]] bool has_waker_of(const Stretch& other) const {
    return waker != nullptr && other.waker != nullptr && waker->text == other.waker->text;
  }
};

using Stretches = std::vector<Stretch>;                 // in the order of their starts
using ThreadId = std::pair<std::string_view, int64_t>;  // a name and a tid

std::map<ThreadId, Stretches> stretches_by_thread(const profile::Profile& profile,
                                                  const profile::FrameTable& table) {
  std::map<ThreadId, Stretches> threads;
  std::vector<uint32_t> stack;
  for (const profile::Sample& sample : profile.samples) {
    const std::vector<profile::Label>& labels = profile.label_sets[sample.label_set];
    const profile::Label* name = find_label(labels, "thread");
    const profile::Label* tid = find_label(labels, "tid");
    table.frames_of(sample, stack);
    if (name == nullptr || tid == nullptr ||
        state_of(table, stack, labels) == profile::ThreadState::Suspended)
      continue;
    Stretches& stretches = threads[{name->text, tid->number.value_or(0)}];
    const profile::Label* waker = is_blocked(labels) ? find_label(labels, profile::kWakerLabel) : nullptr;
    for (const profile::Span& span : sample.spans) {
      if (span.weight_ns == span.duration_ns())
        stretches.push_back({span.start_ns, span.end_ns, &sample, waker});
    }
  }
  for (auto& [id, stretches] : threads) {
    std::ranges::sort(stretches, {}, [](const Stretch& each) {
      return std::tuple(each.start_ns, each.end_ns, each.sample);
    });
  }
  return threads;
}

class WakeUpFinder {
 public:
  WakeUpFinder(const profile::Profile& profile, const profile::FrameTable& table)
      : table_(table), threads_(stretches_by_thread(profile, table)), calls_(slowest_calls(profile)) {}

  std::vector<WakeUp> find() {
    std::vector<WakeUp> found;
    for (const auto& [id, stretches] : threads_) {
      for (auto first = stretches.begin(); first != stretches.end();) {
        auto last = first;
        auto next = first + 1;
        // Estimates of brief stretches can lie inside a wait.
        for (; next != stretches.end(); ++next) {
          if (last->waker != nullptr && next->end_ns <= last->end_ns) continue;
          if (!next->has_waker_of(*last) || next->start_ns > last->end_ns + kSlackNs) break;
          last = next;
        }
        const bool goes_on = next != stretches.end() && std::abs(next->start_ns - last->end_ns) <= kSlackNs;
        if (last->waker != nullptr && (goes_on || ends_slow_call(id.second, last->end_ns))) {
          found.push_back({last->end_ns, last->end_ns - first->start_ns, last->sample, id.second, id.first,
                           last->waker->text, waker_tid(id.second, *last)});
        }
        first = next;
      }
    }
    std::ranges::sort(found, {}, [](const WakeUp& each) { return std::pair(each.time_ns, each.tid); });
    return found;
  }

 private:
  [[nodiscard]] bool ends_slow_call(int64_t tid, int64_t time_ns) const {
    return std::ranges::any_of(calls_, [&](const profile::RankedCall& ranked) {
      return std::cmp_equal(ranked.call.tid, tid) &&
             std::abs(profile::interval_of(ranked.call).end_ns - time_ns) <= kSlackNs;
    });
  }

  // The name of the user's innermost function, on the sample's own thread or on its waker's.
  uint32_t function_of(const profile::Sample& sample, bool of_waker) {
    table_.frames_of(sample, stack_);
    const profile::Frame* frame = innermost_own_frame(
        table_, of_waker ? next_threads_frames(table_, stack_) : own_frames(table_, stack_));
    return frame != nullptr ? frame->name : UINT32_MAX;
  }

  // Threads share names, and the profile may lack the true waker. So the thread must be the only one of that name
  // whose own samples show, at that time, the function that the wait shows.
  int64_t waker_tid(int64_t waiter, const Stretch& wait) {
    constexpr size_t kMostNamesakes = 256;
    const uint32_t function = function_of(*wait.sample, true);
    if (function == UINT32_MAX) return 0;
    int64_t found = 0;
    size_t count = 0;
    for (auto thread = threads_.lower_bound({wait.waker->text, INT64_MIN});
         thread != threads_.end() && thread->first.first == wait.waker->text; ++thread) {
      if (++count > kMostNamesakes) return 0;
      if (thread->first.second == waiter || !was_in(thread->second, function, wait.end_ns)) continue;
      if (std::exchange(found, thread->first.second) != 0) return 0;
    }
    return found;
  }

  bool was_in(const Stretches& stretches, uint32_t function, int64_t time_ns) {
    constexpr int kMostLooks = 16;
    auto stretch = std::ranges::upper_bound(stretches, time_ns, {}, &Stretch::start_ns);
    for (int looks = 0; looks < kMostLooks && stretch != stretches.begin(); ++looks) {
      --stretch;
      if (stretch->end_ns >= time_ns - kSlackNs && function_of(*stretch->sample, false) == function)
        return true;
    }
    return false;
  }

  const profile::FrameTable& table_;
  const std::map<ThreadId, Stretches> threads_;
  const std::vector<profile::RankedCall> calls_;
  std::vector<uint32_t> stack_;
};

}  // namespace

std::vector<WakeUp> find_wake_ups(const profile::Profile& profile, const profile::FrameTable& table) {
  const auto has_waker = [](const auto& labels) {
    return find_label(labels, profile::kWakerLabel) != nullptr;
  };
  if (!profile.timeline || std::ranges::none_of(profile.label_sets, has_waker)) return {};
  return WakeUpFinder(profile, table).find();
}

}  // namespace nexus::report
