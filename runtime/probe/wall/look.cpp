#include "probe/wall/look.h"

#include <fcntl.h>

#include <cstdlib>
#include <cstring>
#include <utility>

#include "base/text.h"
#include "probe/calls/scopes.h"
#include "probe/unwind/record_builder.h"
#include "probe/wall/waiting.h"

namespace nexus::probe {
namespace {

constexpr size_t kWatcherRingWords = size_t{1} << 19;
constexpr size_t kCopiedWords = size_t{1} << 15;
constexpr uint64_t kMostOwedPeriods = 16;
constexpr uint32_t kMaxOpenFiles = 128;
constexpr uint64_t kLongestGap = 50 * sys::kMillisecond;

uint64_t cpu_time_of(uint32_t tid) { return sys::read_clock(sys::cpu_clock(tid, sys::CpuTime::Exact)); }

// Changes when the thread moves on to another call, or other threads' calls come and go.
uint64_t hash_scopes(const Thread* thread) {
  wire::RecordScope scopes[wire::kMaxRecordScopes];
  uint64_t hash = 0;
  for (const wire::RecordScope& scope : std::span(scopes, list_scopes(thread, scopes))) {
    hash = ((hash ^ scope.call ^ scope.function) * 0x9e37'79b9'7f4a'7c15) + 1;
  }
  return hash;
}

// A late round must not bill a call for time before it began.
uint64_t longest_fair_weight(const Thread* thread, const Round& round) {
  const Scope* scope = innermost_scope(thread);
  if (scope == nullptr || scope != thread->scopes + 1 || scope->start <= 1) return UINT64_MAX;
  return scope->age_ns(count_in_handler()) + round.period_ns;
}

// What a first look may count of the time off the CPU since the look before, which can be many idle rounds ago.
uint64_t off_cpu_in_call(const Thread* thread, bool is_blocked, uint64_t off_cpu, uint64_t ran,
                         const Round& round) {
  if (is_blocked) return std::min(round.elapsed_ns / 2, longest_fair_weight(thread, round));
  const uint64_t age = age_of_innermost_call(thread, count_in_handler());
  return std::min({off_cpu, round.elapsed_ns, off_cpu + ran > round.elapsed_ns ? since(ran, age) : age});
}

// Leaves a wait for a CPU with the thread, which will have a stack for it.
void hand_over_wait(Watch& watch, Thread& thread, bool is_lasting, const Round& round) {
  // It goes on for half a round on average, and the call may be over by the next look.
  watch.advance_ns = is_lasting ? round.period_ns / 2 : 0;
  thread.seen_waiting_ns.fetch_add(std::exchange(watch.owed_ns, 0) + watch.advance_ns,
                                   std::memory_order_relaxed);
}

}  // namespace

bool Observer::open() { return open_outlet(outlet_, wire::kMaxThreads, kWatcherRingWords, kCopiedWords); }

void Observer::begin(bool has_descriptors) {
  has_descriptors_ = has_descriptors;
  open_files_ = 0;
  memory_file_ = open_task_file(sys::thread_id(), "mem");
}

long Observer::open_task_file(uint32_t tid, const char* name) const {
  if (!has_descriptors_) return -EBADF;
  base::Text<64> path;
  path << "/proc/self/task/" << tid << '/' << name;
  return sys::call(SYS_openat, AT_FDCWD, path.c_str(), O_RDONLY | O_CLOEXEC);
}

// The file reads "running", or ends with the stack pointer and the pc.
Observer::State Observer::read_state(Watch& watch, wire::Registers& registers) {
  const long file = watch.state_file != 0 ? watch.state_file - 1 : open_task_file(watch.tid, "syscall");
  if (file < 0) return State::Unknown;
  char text[256] = {};
  const long size = sys::call(SYS_pread64, file, text, sizeof text - 1, 0);
  if (watch.state_file == 0 && open_files_ < kMaxOpenFiles) {
    watch.state_file = static_cast<int>(file) + 1;
    ++open_files_;
  }
  if (watch.state_file == 0) sys::call(SYS_close, file);
  if (size <= 0) return State::Unknown;
  char* last = std::strrchr(text, ' ');
  if (last == nullptr) return State::Running;
  *last = '\0';
  const char* before_last = std::strrchr(text, ' ');
  if (before_last == nullptr) return State::Unknown;
  // In a system call the pc is already past the instruction; in a page fault it is not.
  registers.key = std::strtoull(last + 1, nullptr, 16) + (text[0] == '-' ? 1 : 0);
  registers.sp = std::strtoull(before_last + 1, nullptr, 16);
  return State::Blocked;
}

bool Observer::send_stack(Watch& watch, Thread* thread, const wire::Registers& registers,
                          uint64_t weight_ns) {
  RecordBuilder record(outlet_, wire::SampleKind::Blocked, watch.tid, weight_ns);
  if (thread != nullptr) thread->last_sampled.store(count_in_handler());
  if (!record.add_scopes(thread)) return false;
  wire::RecordHeader& header = record.header();
  header.watch = watch.number;
  header.registers = registers;
  header.stack_start = registers.sp & ~uint64_t{7};
  if (const Scope* scope = innermost_scope(thread)) header.anchor = scope->frame;
  record.add_frames(0, registers.sp != 0 ? wire::Ending::NoRule : wire::Ending::Incomplete);

  // The kernel does the copying, since the thread may end meanwhile and take its stack along.
  const uint64_t top = thread != nullptr ? thread->stack.top() : 0;
  const uint64_t size = top - header.stack_start < (uint64_t{1} << 30)
                            ? std::min(top - header.stack_start, kCopiedWords * 8)
                            : kCopiedWords * 2;
  const long copied =
      registers.sp != 0 ? sys::call(SYS_pread64, memory_file_, record.end(), size, header.stack_start) : 0;
  record.add_stack(copied > 0 ? static_cast<size_t>(copied) / 8 : 0);
  if (cpu_time_of(watch.tid) != watch.cpu_ns) {
    // It woke during the copy. It was blocked at the look, so the time counts, but the copy cannot be trusted.
    record.drop_stack();
  }
  record.add_fingerprints();

  if (thread != nullptr) header.thread = thread->name;
  if (const long file = open_task_file(watch.tid, "comm"); file >= 0) {
    wire::ThreadName name{};
    const long length = sys::call(SYS_read, file, &name, sizeof name);
    sys::call(SYS_close, file);
    if (length > 0) reinterpret_cast<char*>(&name)[length - 1] = '\0', header.thread = name;
  }
  return record.send();
}

void Observer::send_more(const Watch& watch, uint64_t weight_ns) {
  if (weight_ns == 0) return;
  RecordBuilder record(outlet_, wire::SampleKind::StillBlocked, watch.tid, weight_ns);
  record.header().watch = watch.number;
  record.send();
}

void Observer::look_away(Watch& watch, const Round& round) {
  if (watch.is_blocked) send_more(watch, (round.now_ns - watch.looked_at_ns) / 2);
  watch.owed_ns = 0;
  watch.is_blocked = false;
  watch.was_seen = false;
}

void Observer::restart(Watch& watch, uint32_t tid) {
  if (watch.state_file != 0) {
    sys::call(SYS_close, watch.state_file - 1);
    --open_files_;
  }
  watch = {};
  watch.tid = tid;
}

// A look tells where a thread waits. How long it has waited comes from its clocks, since the watcher gets the
// CPU more readily when other threads leave it.
void Observer::look(Watch& watch, uint32_t number, Thread* thread, const Round& round) {
  watch.number = number;
  const uint64_t scopes_hash = hash_scopes(thread);
  if (std::exchange(watch.scopes_hash, scopes_hash) != scopes_hash) look_away(watch, round);
  // The longer a thread has been blocked, the less a late look matters.
  const uint64_t gap = round.now_ns - watch.looked_at_ns;
  if (watch.is_blocked && gap < std::min(round.now_ns - watch.blocked_at_ns, 32 * kLongestGap) / 32) return;
  const uint64_t ran = cpu_time_of(watch.tid) - watch.cpu_ns;
  watch.cpu_ns += ran;
  watch.looked_at_ns = round.now_ns;
  if (watch.cpu_ns == 0) return restart(watch, watch.tid);
  if (watch.is_blocked && ran == 0) return send_more(watch, gap);

  wire::Registers registers{};
  // Each question takes locks of the thread's CPU, so one that has run all along is spared the rest.
  const bool never_stopped = ran <= 2 * gap && ran + wire::kShortestWait >= gap;
  State state = never_stopped ? State::Running : read_state(watch, registers);
  const bool is_off_cpu =
      state == State::Blocked || (!never_stopped && cpu_time_of(watch.tid) == watch.cpu_ns);
  if (state == State::Unknown) state = is_off_cpu ? State::Blocked : State::Running;
  const bool is_first = !std::exchange(watch.was_seen, true);
  uint64_t off_cpu = since(ran + std::exchange(watch.advance_ns, 0), gap);
  if (is_first)
    off_cpu = is_off_cpu ? off_cpu_in_call(thread, state == State::Blocked, off_cpu, ran, round) : 0;
  if (std::exchange(watch.is_blocked, false)) {
    const uint64_t tail = state == State::Blocked ? off_cpu / 2 : off_cpu;
    send_more(watch, tail);
    off_cpu -= tail;
  }

  // Waits that began and ended between two looks go to the next one that is seen.
  const uint64_t billed =
      thread != nullptr ? thread->extra_waiting_ns.exchange(0, std::memory_order_relaxed) : 0;
  watch.owed_ns = std::min(watch.owed_ns, kMostOwedPeriods * round.period_ns) + off_cpu;
  if (!is_first) watch.owed_ns -= std::min(watch.owed_ns, billed);
  // One that has run for most of the round is most likely waiting for the watcher.
  const bool waits_for_cpu = is_off_cpu && thread != nullptr && (is_first || ran < gap / 2);
  if (state == State::Blocked) {
    watch.is_blocked = send_stack(watch, thread, registers, std::exchange(watch.owed_ns, 0));
    watch.blocked_at_ns = round.now_ns;
  } else if (waits_for_cpu) {
    hand_over_wait(watch, *thread, ran < gap / 2 && (!is_first || off_cpu >= kLongWait), round);
  }
}

}  // namespace nexus::probe
