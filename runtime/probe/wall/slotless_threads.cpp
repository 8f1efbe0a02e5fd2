#include "probe/wall/slotless_threads.h"

#include <fcntl.h>

#include <cstring>

#include "probe/core/clock.h"
#include "probe/core/proc_files.h"

namespace nexus::probe {
namespace {

template <class Visit>
void for_each_task(Visit visit) {
  const long folder = sys::call(SYS_openat, AT_FDCWD, "/proc/self/task", O_RDONLY | O_DIRECTORY);
  sys::for_each_number_in(folder, visit);
  sys::call(SYS_close, folder);
}

// The line lists the thread's ids from the namespace of /proc down to its own.
uint32_t own_id_of(const ThreadReader& reader, uint32_t proc_tid) {
  if (process().proc_pid == process().pid) return proc_tid;
  char status[4096];
  reader.read_task_file(proc_tid, "status", status);
  char* line = std::strstr(status, "\nNSpid:");
  char* end = line != nullptr ? std::strchr(line + 1, '\n') : nullptr;
  if (end == nullptr) return 0;
  *end = '\0';
  const char* last = std::strrchr(line, '\t');
  return last != nullptr ? static_cast<uint32_t>(sys::leading_number(last + 1)) : 0;
}

}  // namespace

SlotlessThreads::Entry& SlotlessThreads::entry_of(uint32_t proc_tid) {
  size_t at = (proc_tid * uint64_t{0x9e37'79b9}) % entry_count_;
  while (entries_[at].update == update_ && entries_[at].proc_tid != proc_tid) at = (at + 1) % entry_count_;
  return entries_[at];
}

void SlotlessThreads::add(ThreadReader& reader, uint32_t proc_tid, uint32_t watcher_tid) {
  const uint32_t tid = own_id_of(reader, proc_tid);
  while (first_free_ < count_ && threads_[first_free_].tid != 0) ++first_free_;
  if (tid == 0 || tid == watcher_tid || first_free_ == kCapacity) return;
  count_ = std::max(count_, first_free_ + 1);
  reader.reassign(threads_[first_free_], tid, proc_tid);
  listed_in_[first_free_] = update_;
}

void SlotlessThreads::update(ThreadReader& reader, uint32_t watcher_tid) {
  if (monotonic_ns() < next_update_ns_) return;
  const uint64_t start_cpu_ns = sys::read_clock(CLOCK_THREAD_CPUTIME_ID);
  const Process& self = process();
  const uint32_t slots = std::min<uint32_t>(self.slot_count.load(), wire::kMaxThreads);
  ++update_;
  entry_count_ = (2 * (slots + count_)) + 1;
  entry_count_ = std::min(entry_count_, std::size(entries_));
  for (uint32_t index = 0; index < count_; ++index) {
    const WatchedThread& watched = threads_[index];
    if (watched.tid != 0) entry_of(watched.proc_tid) = {watched.proc_tid, update_, index};
  }
  for (uint32_t slot = 0; slot < slots; ++slot) {
    const Thread* thread = self.slots[slot].load();
    if (thread == nullptr || thread->tid != self.owners[slot].load()) continue;
    const uint32_t proc_tid = thread->proc_tid;
    entry_of(proc_tid) = {proc_tid, update_, kCapacity};
  }

  first_free_ = 0;
  for_each_task([&](uint32_t proc_tid) {
    const Entry& entry = entry_of(proc_tid);
    if (entry.update != update_) {
      add(reader, proc_tid, watcher_tid);
    } else if (entry.index != kCapacity) {
      listed_in_[entry.index] = update_;
    }
  });
  for (size_t index = 0; index < count_; ++index) {
    if (listed_in_[index] != update_) reader.reassign(threads_[index], 0, 0);
  }
  next_update_ns_ = monotonic_ns() + (50 * (sys::read_clock(CLOCK_THREAD_CPUTIME_ID) - start_cpu_ns));
}

}  // namespace nexus::probe
