// The moments at which one thread woke another, as far as the times of a profile's samples show them.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "profile/frame_table.h"
#include "profile/profile.h"

namespace nexus::report {

struct WakeUp {
  int64_t time_ns;
  int64_t waited_ns;              // waits for one waker that follow each other count as one
  const profile::Sample* sample;  // the last of the wait
  int64_t tid;
  std::string_view thread;
  std::string_view waker;
  int64_t waker_tid;  // 0 unless the profile shows which thread of that name it was
};

// In the order of time. They point into the profile.
//
// A wait has a span for each thing that its waker did, and a filter, a range or merging may have taken some away. So
// the end of a span counts only if the thread is seen to go on from there, or a slow call of its ends there.
std::vector<WakeUp> find_wake_ups(const profile::Profile& profile, const profile::FrameTable& table);

}  // namespace nexus::report
