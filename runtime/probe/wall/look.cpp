#include "probe/wall/look.h"

#include <fcntl.h>

#include <cstring>
#include <utility>

#include "base/text.h"
#include "probe/calls/scopes.h"
#include "probe/core/proc_files.h"
#include "probe/demand/demand.h"
#include "probe/wall/glibc_locks.h"

namespace nexus::probe {
namespace {

using wire::ThreadState;

constexpr size_t kWatcherRingWords = size_t{1} << 19;
constexpr size_t kCopiedWords = size_t{1} << 15;
constexpr uint32_t kMaxOpenFiles = 128;

uint64_t cpu_time_of(uint32_t tid) { return sys::read_clock(sys::cpu_clock(tid, sys::CpuTime::Exact)); }

// Changes when the thread moves on to another call, or other threads' calls come and go.
uint64_t hash_scopes(const Thread* thread, uint64_t now) {
  wire::RecordScope scopes[wire::kMaxRecordScopes];
  uint64_t hash = 0;
  for (const wire::RecordScope& scope : std::span(scopes, list_scopes(thread, now, scopes))) {
    hash = ((hash ^ scope.call ^ scope.function) * 0x9e37'79b9'7f4a'7c15) + 1;
  }
  return hash;
}

// The text starts with the number of the system call, and then its arguments.
wire::LockWait lock_wait_in(std::string_view text) {
  if (sys::leading_number(text) != SYS_futex) return {};
  uint64_t arguments[4] = {};
  for (uint64_t& argument : arguments) {
    text.remove_prefix(text.find(' ') + 1);
    argument = sys::leading_number(text);
  }
  return lock_wait_of({arguments[0], static_cast<uint32_t>(arguments[1]), static_cast<uint32_t>(arguments[2]),
                       arguments[3] != 0});
}

}  // namespace

bool ThreadReader::open() { return open_outlet(outlet_, wire::kMaxThreads, kWatcherRingWords, kCopiedWords); }

void ThreadReader::begin(bool has_descriptors) {
  has_descriptors_ = has_descriptors;
  open_files_ = 0;
  memory_file_ = open_task_file(sys::id_in_proc("/proc/thread-self"), "mem");
}

long ThreadReader::open_task_file(uint32_t proc_tid, const char* name) const {
  if (!has_descriptors_) return -EBADF;
  base::Text<64> path;
  path << "/proc/self/task/" << proc_tid << '/' << name;
  return sys::call(SYS_openat, AT_FDCWD, path.c_str(), O_RDONLY | O_CLOEXEC);
}

size_t ThreadReader::read_task_file(uint32_t proc_tid, const char* name, std::span<char> text) const {
  const long file = open_task_file(proc_tid, name);
  const long size = file >= 0 ? std::max(sys::call(SYS_read, file, text.data(), text.size() - 1), 0L) : 0;
  if (file >= 0) sys::call(SYS_close, file);
  text[static_cast<size_t>(size)] = '\0';
  return static_cast<size_t>(size);
}

// The file reads "running", or ends with the stack pointer and the pc. A process that is not dumpable may not open
// it, and learns only the state.
bool ThreadReader::is_asleep(WatchedThread& watched, wire::Registers& registers) {
  const long file =
      watched.state_file != 0 ? watched.state_file - 1 : open_task_file(watched.proc_tid, "syscall");
  char text[256] = {};
  watched.awaited = {};
  if (file < 0) {
    const char* name_end =
        read_task_file(watched.proc_tid, "stat", text) != 0 ? std::strrchr(text, ')') : nullptr;
    return name_end == nullptr ? cpu_time_of(watched.tid) == watched.cpu_ns : name_end[2] != 'R';
  }
  sys::call(SYS_pread64, file, text, sizeof text - 1, 0);
  if (watched.state_file == 0 && open_files_ < kMaxOpenFiles) {
    watched.state_file = static_cast<int>(file) + 1;
    ++open_files_;
  }
  if (watched.state_file == 0) sys::call(SYS_close, file);
  if (process().follows_locks.load(std::memory_order_relaxed) || window_counts_waits())
    watched.awaited = lock_wait_in(text);
  char* last = std::strrchr(text, ' ');
  if (last == nullptr) return false;
  *last = '\0';
  const char* before_last = std::strrchr(text, ' ');
  if (before_last == nullptr) return true;
  // In a system call the pc is already past the instruction; in a page fault it is not.
  registers.key = sys::leading_number(last + 1) + (text[0] == '-' ? 1 : 0);
  registers.sp = sys::leading_number(before_last + 1);
  return true;
}

ThreadState ThreadReader::read_state(WatchedThread& watched, wire::Registers& registers) {
  if (is_asleep(watched, registers)) return ThreadState::Asleep;
  return cpu_time_of(watched.tid) == watched.cpu_ns ? ThreadState::Runnable : ThreadState::Running;
}

void ThreadReader::add_stack(RecordBuilder& record, const WatchedThread& watched, const Thread* thread,
                             const wire::Registers& registers) const {
  wire::RecordHeader& header = record.header();
  header.registers = registers;
  header.stack_start = registers.sp & ~uint64_t{7};
  if (const Scope* scope = innermost_scope(thread)) header.scope_frame = scope->frame;
  record.add_frames(0, registers.sp != 0 ? wire::Ending::NoRule : wire::Ending::Incomplete);

  // The kernel does the copying, since the thread may end meanwhile and take its stack along.
  const uint64_t top = thread != nullptr ? thread->stack.top() : 0;
  const uint64_t size = top - header.stack_start < (uint64_t{1} << 30)
                            ? std::min(top - header.stack_start, kCopiedWords * 8)
                            : kCopiedWords * 2;
  const long copied =
      registers.sp != 0 ? sys::call(SYS_pread64, memory_file_, record.end(), size, header.stack_start) : 0;
  record.add_stack(copied > 0 ? static_cast<size_t>(copied) / 8 : 0);
  // If it woke during the copy, it was still asleep at the look, but the copy cannot be trusted.
  if (cpu_time_of(watched.tid) != watched.cpu_ns) record.drop_stack();
  record.add_fingerprints();
  header.awaited = watched.awaited;
  read_name(watched.proc_tid, header.thread);
}

void ThreadReader::read_name(uint32_t proc_tid, wire::ThreadName& name) const {
  char text[sizeof name + 1] = {};
  if (const size_t length = read_task_file(proc_tid, "comm", text); length != 0) {
    text[length - 1] = '\0';
    std::memcpy(&name, text, sizeof name);
  }
}

void ThreadReader::reassign(WatchedThread& watched, uint32_t tid, uint32_t proc_tid) {
  if (watched.state_file != 0) {
    sys::call(SYS_close, watched.state_file - 1);
    --open_files_;
  }
  watched = {};
  watched.tid = tid;
  watched.proc_tid = proc_tid;
}

bool ThreadReader::can_wait(const WatchedThread& watched, const Thread* thread, const Round& round) {
  return watched.state == ThreadState::Asleep && round.start < watched.next_look_at &&
         hash_scopes(thread, round.start) == watched.scopes_hash;
}

void ThreadReader::look(WatchedThread& watched, Thread* thread, bool is_wanted, const Round& round) {
  // A thread that has left its scopes gets one more look, if that ends a wait.
  const ThreadState before = watched.state;
  if (!is_wanted && before == ThreadState::Running) return;
  const uint64_t scopes_hash = is_wanted ? hash_scopes(thread, round.start) : 0;
  const bool has_same_scopes = std::exchange(watched.scopes_hash, scopes_hash) == scopes_hash;

  const uint64_t now = count_in_handler();
  const uint64_t gap = counts_to_ns(since(watched.looked_at, now));
  const uint64_t cpu_ns = cpu_time_of(watched.tid);
  if (cpu_ns == 0) return reassign(watched, watched.tid, watched.proc_tid);
  const uint64_t ran = cpu_ns - std::exchange(watched.cpu_ns, cpu_ns);
  watched.looked_at = now;
  // Each question takes locks of the thread's CPU, so one that has run all along is spared the rest. So is one in
  // a long sleep, beside which its wait for a CPU at the end is small.
  const bool never_stopped = ran <= 2 * gap && ran + wire::kShortestWait >= gap;
  if (never_stopped && before == ThreadState::Running) return;
  const bool sleeps_on = before == ThreadState::Asleep && ran == 0 && watched.has_sent_stack;
  wire::Registers registers{};
  const ThreadState state = never_stopped                            ? ThreadState::Running
                            : sleeps_on && gap > 4 * round.length_ns ? ThreadState::Asleep
                                                                     : read_state(watched, registers);

  RecordBuilder record(outlet_, wire::RecordKind::Look, watched.tid, now);
  wire::RecordHeader& header = record.header();
  header.state = state;
  header.readings.cpu_ns = cpu_ns;
  // The watcher may have lost its core in mid-round, and a call that began meanwhile must not seem to have been hidden.
  header.intervals.look_ns = std::max(round.length_ns, counts_to_ns(since(round.start, now)));
  if (thread != nullptr) header.thread = thread->name;
  if (thread != nullptr && is_wanted) last_sampled(*thread).store(count_in_handler());
  is_wanted = is_wanted && record.add_scopes(thread, sampling_is_on());
  const bool falls_asleep = is_wanted && state == ThreadState::Asleep && !sleeps_on;
  if (falls_asleep) add_stack(record, watched, thread, registers);
  const bool was_sent = record.send();
  if (falls_asleep) watched.has_sent_stack = was_sent;
  if (falls_asleep || !has_same_scopes) watched.fell_asleep_at = now;
  watched.next_look_at =
      now + ns_to_counts(wire::gap_between_looks(counts_to_ns(since(watched.fell_asleep_at, now))));
  watched.state = is_wanted ? state : ThreadState::Running;
}

uint32_t ThreadReader::read_owner(const wire::LockWait& wait) const {
  LockWords words{};
  if (sys::call(SYS_pread64, memory_file_, &words, sizeof words, wait.lock) != sizeof words) return 0;
  const uint32_t tid = owner_in(words, wait.kind);
  // Only the clock of a live thread of this process can be read.
  return tid != 0 && tid >> 28 == 0 && cpu_time_of(tid) != 0 ? tid : 0;
}

void ThreadReader::look_at_holder(WatchedThread& holder, const Thread* thread, const wire::LockWait& wait,
                                  const Round& round) {
  const uint64_t now = count_in_handler();
  const uint64_t cpu_ns = holder.tid != 0 ? cpu_time_of(holder.tid) : 0;
  const uint64_t ran_ns = cpu_ns - std::exchange(holder.cpu_ns, cpu_ns);
  if (holder.looked_at == 0 && holder.tid != 0) read_name(holder.proc_tid, holder.name);
  wire::Registers registers{};
  const bool never_stopped =
      holder.looked_at != 0 && ran_ns + wire::kShortestWait >= counts_to_ns(since(holder.looked_at, now));
  const ThreadState state =
      holder.proc_tid == 0 || never_stopped ? ThreadState::Running : read_state(holder, registers);
  const bool sleeps_on = holder.state == ThreadState::Asleep && ran_ns == 0 && holder.has_sent_stack;
  holder.state = state;
  holder.looked_at = now;
  // All looks of a round have its time, so that this one comes before those at the waiters.
  const auto send = [&](bool with_stack) {
    RecordBuilder record(outlet_, wire::RecordKind::HolderLook, holder.tid, round.start);
    wire::RecordHeader& header = record.header();
    header.state = holder.state;
    header.readings.cpu_ns = cpu_ns;
    header.held_lock = wait.lock;
    header.thread = holder.name;
    if (with_stack) {
      add_stack(record, holder, thread, registers);
      // The thread may have let go of the lock before it fell asleep.
      if (read_owner(wait) != holder.tid || cpu_time_of(holder.tid) != cpu_ns) return false;
      holder.name = header.thread;
    }
    return record.send();
  };
  if (state != ThreadState::Asleep || sleeps_on) {
    send(false);
  } else {
    holder.fell_asleep_at = now;
    holder.has_sent_stack = send(true);
    if (!holder.has_sent_stack) {
      // Nothing shows where it was, and its own samples would show the wrong place.
      holder.state = ThreadState::Runnable;
      send(false);
    }
  }
  const uint64_t slept_ns =
      holder.state == ThreadState::Asleep ? counts_to_ns(since(holder.fell_asleep_at, now)) : 0;
  holder.next_look_at = now + ns_to_counts(wire::gap_between_looks(slept_ns));
}

}  // namespace nexus::probe
