#include "report/waits.h"

#include <algorithm>
#include <cstdlib>
#include <map>

#include "base/strings.h"
#include "profile/holders.h"
#include "profile/label_names.h"
#include "profile/thread_state.h"
#include "report/short_name.h"

namespace nexus::report {
namespace {

// A part of a sample's stack, the root first.
class Frames {
 public:
  Frames(const profile::FrameTable& table, std::span<const uint32_t> stack) : table_(table), stack_(stack) {}

  // The frames of the sample's own thread, and those of the first holder or waker.
  [[nodiscard]] Frames own() const { return {table_, own_frames(table_, stack_)}; }
  [[nodiscard]] Frames of_next_thread() const { return {table_, next_threads_frames(table_, stack_)}; }
  // What lies below the user's innermost function. That is all, if there is none.
  [[nodiscard]] Frames below_users_code() const {
    const auto below = std::find_if(stack_.rbegin(), stack_.rend(), [&](uint32_t frame) {
      return table_.frames()[frame].origin == profile::Origin::Own;
    });
    return {table_, {below.base(), stack_.end()}};
  }

  // The innermost of the user's own, or else the innermost that is code. Null if there are only markers.
  [[nodiscard]] const profile::Frame* innermost() const {
    if (const profile::Frame* own = innermost_own_frame(table_, stack_)) return own;
    const auto code = std::find_if(stack_.rbegin(), stack_.rend(), [&](uint32_t frame) {
      return table_.frames()[frame].origin == profile::Origin::System;
    });
    return code != stack_.rend() ? &table_.frames()[*code] : nullptr;
  }
  [[nodiscard]] std::string function() const {
    const profile::Frame* frame = innermost();
    return frame != nullptr ? table_.names()[frame->name] : "";
  }
  // The function or marker below the user's innermost function, or the marker that stands for a missing stack.
  [[nodiscard]] std::string_view call() const {
    const Frames below = below_users_code();
    if (below.stack_.size() == stack_.size()) return innermost() == nullptr ? leaf() : "";
    return below.stack_.empty() ? "" : name_at(below.stack_.front());
  }
  [[nodiscard]] std::string_view leaf() const { return stack_.empty() ? "" : name_at(stack_.back()); }
  [[nodiscard]] bool has(bool (*is_wanted)(std::string_view)) const {
    return std::ranges::any_of(stack_, [&](uint32_t frame) { return is_wanted(name_at(frame)); });
  }

 private:
  [[nodiscard]] std::string_view name_at(uint32_t frame) const {
    return table_.names()[table_.frames()[frame].name];
  }

  const profile::FrameTable& table_;
  std::span<const uint32_t> stack_;
};

// libc++ builds these on condition variables.
bool takes_ownerless_lock(std::string_view function) {
  constexpr std::string_view kTypes[] = {"timed_mutex::", "recursive_timed_mutex::", "shared_timed_mutex::",
                                         "shared_mutex::", "__shared_mutex_base::"};
  constexpr std::string_view kLibrary = "std::__1::";
  const std::string_view member = function.substr(std::min(kLibrary.size(), function.size()));
  return function.starts_with(kLibrary) &&
         std::ranges::any_of(kTypes, [&](std::string_view type) { return member.starts_with(type); });
}

// libc's other sleeps end in nanosleep or clock_nanosleep, which have many aliases.
bool is_sleep(std::string_view function) { return function.find("nanosleep") != std::string_view::npos; }

Wait co_await_at(const profile::FrameTable& table, const Frames& frames) {
  const profile::Frame* frame = frames.innermost();
  if (frame == nullptr || frame->file == 0 || frame->line == 0) return {WaitKind::CoAwait, frames.function()};
  return {WaitKind::CoAwait, table.files()[frame->file], frame->line};
}

// A wait that is for no other thread. `target` may be null.
Wait own_wait(const profile::FrameTable& table, const Frames& own, const profile::Label* target) {
  if (own.leaf() == profile::kWaitingForCpu) return {WaitKind::Cpu};
  if (own.leaf() == profile::kSuspended) return co_await_at(table, own);
  if (own.leaf() == "[stopped]") return {WaitKind::Stopped};
  if (target != nullptr) return {WaitKind::Target, target->text};
  return {own.below_users_code().has(is_sleep) ? WaitKind::Sleep : WaitKind::Unknown};
}

std::string shown_function(const std::string& name, bool is_whole) {
  return is_whole ? base::printable(name) : short_name(name);
}

}  // namespace

std::string_view name_of(WaitKind kind) {
  constexpr std::string_view kNames[] = {"lock",  "waker", "target",  "co_await",
                                         "sleep", "cpu",   "stopped", "unknown"};
  return kNames[static_cast<size_t>(kind)];
}

bool may_have_waits(const profile::Profile& profile) {
  return std::ranges::any_of(profile.label_sets, [](const std::vector<profile::Label>& labels) {
    return is_blocked(labels) || find_label(labels, profile::kLockLabel) != nullptr;
  });
}

std::optional<SampleWait> wait_of(const profile::FrameTable& table, std::span<const uint32_t> stack,
                                  const std::vector<profile::Label>& labels) {
  const profile::Label* lock = find_label(labels, profile::kLockLabel);
  if (lock == nullptr && !is_blocked(labels)) return std::nullopt;
  const Frames frames(table, stack);
  const profile::Label* waker = find_label(labels, profile::kWakerLabel);
  if (lock != nullptr) {
    SampleWait found{{WaitKind::Lock, lock->text}, {}, frames.leaf() == profile::kDeadlock};
    if (const profile::Label* holder = find_label(labels, profile::kHolderLabel))
      found.cause = WaitCause{holder->text, frames.of_next_thread().function()};
    return found;
  }
  if (waker != nullptr)
    return SampleWait{{WaitKind::Waker, waker->text},
                      WaitCause{waker->text, frames.of_next_thread().function()}};

  const Frames own = frames.own();
  SampleWait found{own_wait(table, own, find_label(labels, profile::kTargetLabel))};
  const bool is_unknown = found.wait.kind == WaitKind::Unknown;
  const WaitCause cause{"", own.function(), std::string(is_unknown ? own.call() : "")};
  if (cause != WaitCause()) found.cause = cause;
  found.is_ownerless = is_unknown && own.has(takes_ownerless_lock);
  return found;
}

std::string describe(const Wait& wait, bool is_whole) {
  constexpr size_t kLongest = 160;
  if (wait.line != 0)
    return base::printable(is_whole ? wait.name : base::file_name(wait.name)) + ":" +
           std::to_string(wait.line);
  if (wait.kind == WaitKind::Lock || wait.kind == WaitKind::CoAwait)
    return shown_function(wait.name, is_whole);
  return base::cut_to(base::printable(wait.name), is_whole ? SIZE_MAX : kLongest);
}

std::string describe(WaitKind kind, const WaitCause& cause, bool is_whole) {
  std::string who = kind == WaitKind::Lock    ? "held by " + base::printable(cause.thread)
                    : kind == WaitKind::Waker ? "woken by " + base::printable(cause.thread)
                                              : shown_function(cause.call, is_whole);
  if (cause.function.empty()) return who;
  return who + (who.empty() ? "in " : " in ") + shown_function(cause.function, is_whole);
}

std::vector<WaitTotal> wait_totals(const profile::Profile& profile) {
  if (!may_have_waits(profile)) return {};
  const profile::FrameTable table(profile);
  std::map<Wait, std::pair<WaitTotal, std::map<WaitCause, int64_t>>> sums;
  std::vector<uint32_t> stack;
  for (const profile::Sample& sample : profile.samples) {
    const int64_t value = sample.values[profile.default_type];
    if (value == 0) continue;
    const std::vector<profile::Label>& labels = profile.label_sets[sample.label_set];
    table.frames_of(sample, stack);
    const std::optional<SampleWait> found = wait_of(table, stack, labels);
    if (!found) continue;
    auto& [total, causes] = sums[found->wait];
    total.waited += value;
    total.whole.add(value, labels);
    total.is_deadlocked |= found->is_deadlock;
    total.ownerless += found->is_ownerless ? std::abs(value) : 0;
    if (found->cause) causes[*found->cause] += value;
  }
  std::vector<WaitTotal> totals;
  for (auto& [wait, sum] : sums) {
    WaitTotal& total = totals.emplace_back(std::move(sum.first));
    total.wait = wait;
    total.causes.assign(sum.second.begin(), sum.second.end());
    std::ranges::sort(total.causes, {}, [](const auto& cause) {
      return std::pair(-std::abs(cause.second), std::tie(cause.first));
    });
  }
  std::ranges::sort(totals, {}, [](const WaitTotal& total) {
    return std::pair(-std::abs(total.waited), std::tie(total.wait));
  });
  return totals;
}

}  // namespace nexus::report
