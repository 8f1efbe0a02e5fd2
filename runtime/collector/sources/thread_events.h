// The perf events that signal the program's threads. The session's thread and the watcher both use this.
//
// A thread in an old call has a faster event in place of its usual one. Each is only paused while the other runs, and
// so keeps the rest of its period: changing one event's period would lose that time at every change.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <mutex>
#include <random>
#include <vector>

#include "collector/accounting/switch_meter.h"
#include "collector/sources/perf_event.h"

namespace nexus::collector {

class ThreadEvents {
 public:
  ThreadEvents();

  // Replaces the thread's usual event. Returns 0, or the errno that has left it without one.
  int open(const Host& host, uint32_t tid, uint64_t period_ns, Repeats repeats);
  // Leaves the thread to its ticks, except in old calls.
  void close(uint32_t tid);
  // Tells where the thread reads the period of its event. Only such a thread is hastened.
  void set_slot(uint32_t tid, const Slot* slot);
  // No event signals the thread after these.
  void forget(uint32_t tid);
  void forget_all();

  // These threads are in old calls now, and no others. `host` is the calling thread's.
  void hasten(const Host& host, const std::vector<uint32_t>& tids);

 private:
  struct Thread {
    wire::ThreadSlot* slot = nullptr;
    base::Descriptor usual;
    uint64_t usual_period_ns = 0;  // 0 if it fires once
    base::Descriptor fast;
    uint64_t fast_period_ns = 0;
    bool is_hastened = false;
    bool lacks_fast = false;  // it could not be opened
    SwitchReading switches;   // as hasten() last read them
  };

  base::Descriptor open_event(const Host& host, uint32_t tid, uint64_t period_ns, Repeats repeats) const;
  static void tell_period(uint32_t tid, const Thread& thread);
  static void close_all(uint32_t tid, Thread& thread);
  static bool switches_often(const Host& host, uint32_t tid, Thread& thread);
  void speed_up(const Host& host, uint32_t tid, Thread& thread);
  static void slow_down(uint32_t tid, Thread& thread);

  int highest_descriptor_ = 0;
  std::mutex mutex_;
  std::minstd_rand random_;
  absl::flat_hash_map<uint32_t, Thread> threads_;
  std::vector<uint32_t> in_old_calls_;  // sorted
};

}  // namespace nexus::collector
