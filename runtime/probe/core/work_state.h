// What a thread of a program that counts its work keeps beside its counters.
#pragma once

#include <nexus/abi.h>

#include <atomic>
#include <cstdint>

#include "probe/core/work_points.h"
#include "probe/system/table.h"
#include "wire/labels.h"

namespace nexus::probe {

// The counters run only while the thread works for a profiled call. So work outside does not move the points inside.
struct WorkCounters {
  int64_t* live;  // the thread's own variables; null until its work is followed
  bool are_running;
  std::atomic<uint32_t> version;  // odd while they are being set
  uint64_t granted;               // all that has been added to them
  std::atomic<uint64_t> billed;   // how much of the work is in the sums
  int64_t stopped_at[NEXUS_WORK_COUNTERS];
  WorkPoints points[NEXUS_WORK_COUNTERS];
};

// It belongs to the slot, and serves one thread after another.
struct WorkState {
  WorkCounters* counters;          // null in a program that does not count
  Table<wire::WorkTally> tallies;  // by function
  uint64_t bills;
};

}  // namespace nexus::probe
