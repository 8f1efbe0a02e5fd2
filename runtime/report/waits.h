// What the samples of a profile waited for. Each sample that did not run has one Wait, so the waits add up.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profile/frame_table.h"
#include "profile/profile.h"
#include "report/whole.h"

namespace nexus::report {

enum class WaitKind : uint8_t { Lock, Waker, Target, CoAwait, Sleep, Cpu, Stopped, Unknown };

std::string_view name_of(WaitKind kind);

// One row of the table of waits.
struct Wait {
  WaitKind kind = WaitKind::Unknown;
  std::string
      name{};  // of a lock, thread or target; for a co_await its file, or its function if it has no line
  int64_t line = 0;

  auto operator<=>(const Wait&) const = default;
};

// Where a wait was spent. A part that is not known is empty.
struct WaitCause {
  std::string thread{};    // the holder or the waker
  std::string function{};  // the innermost of the user's own, on that thread if there is one
  std::string call{};      // of an unknown wait: what that function called

  auto operator<=>(const WaitCause&) const = default;
};

struct SampleWait {
  Wait wait;
  std::optional<WaitCause> cause{};
  bool is_deadlock = false;
  bool is_ownerless = false;  // it is for a lock that cannot tell its holder, and has no waker either

  auto operator<=>(const SampleWait&) const = default;
};

// False if no sample has a wait. It reads only the labels.
bool may_have_waits(const profile::Profile& profile);
// `stack` is as FrameTable::frames_of gives it.
std::optional<SampleWait> wait_of(const profile::FrameTable& table, std::span<const uint32_t> stack,
                                  const std::vector<profile::Label>& labels);

// These are printable. Without `is_whole`, paths and long names are shortened.
std::string describe(const Wait& wait, bool is_whole);
std::string describe(WaitKind kind, const WaitCause& cause, bool is_whole);

struct WaitTotal {
  Wait wait;
  int64_t waited = 0;
  Whole whole{};
  bool is_deadlocked = false;
  int64_t ownerless = 0;                                // a sum of magnitudes
  std::vector<std::pair<WaitCause, int64_t>> causes{};  // the longest first
};

// By the default sample type, the longest first. viewer/waits.js makes the same sums.
std::vector<WaitTotal> wait_totals(const profile::Profile& profile);

}  // namespace nexus::report
