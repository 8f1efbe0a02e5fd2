#include "probe/calls/scopes.h"

#include <utility>

#include "probe/core/messages.h"

namespace nexus::probe {
namespace {

// Calls `visit` with each open scope and its function, the innermost first.
template <class Visit>
void for_each_open(const Thread& thread, Visit visit) {
  for (const Scope* scope = __atomic_load_n(&thread.top, __ATOMIC_RELAXED); scope > thread.scopes; --scope) {
    if (!scope->is_open()) continue;
    if (const Function* function = program.profiled.find(scope->function)) visit(*scope, *function);
  }
}

template <class Visit>
void for_each_carried(const Thread& thread, Visit visit) {
  const uint32_t count = std::min<uint32_t>(thread.carried.count, NEXUS_CONTEXT_CAPACITY);
  for (uint32_t i = 0; i < count; ++i) {
    if (const Function* function = program.profiled.find(thread.carried.functions[i])) {
      visit(thread.carried.calls[i], *function);
    }
  }
}

class ScopeList {
 public:
  explicit ScopeList(wire::RecordScope* scopes) : scopes_(scopes) {}

  void add(const Function& function, wire::Relation relation, uint64_t call, bool slow) {
    // A file takes a sample once, so one scope for it is enough, unless slower_than may yet reject that one.
    for (size_t i = 0; i < count_; ++i) {
      const Function* listed = program.profiled.find(scopes_[i].function);
      if (listed != nullptr && listed->first_of_file == function.first_of_file && listed->slower_than == 0)
        return;
    }
    // The last place goes to the outermost scope, which is the likeliest to be looked at.
    if (count_ == wire::kMaxRecordScopes && relation == wire::Relation::Inside) --count_;
    if (count_ == wire::kMaxRecordScopes) return;
    scopes_[count_++] = {function.index, relation, static_cast<uint8_t>(slow), call};
    if (function.info.all_threads != 0) ++files_of_all_threads_;
  }
  [[nodiscard]] size_t count() const { return count_; }
  [[nodiscard]] bool has_every_file_of_all_threads() const {
    return files_of_all_threads_ >= program.files_of_all_threads.load(std::memory_order_relaxed);
  }

 private:
  wire::RecordScope* scopes_;
  size_t count_ = 0;
  uint32_t files_of_all_threads_ = 0;
};

void remember_if_slowest(const Thread& thread, wire::Tally& tally, uint64_t start, uint64_t duration) {
  wire::SlowCall* fastest = tally.slowest;
  for (wire::SlowCall& call : tally.slowest) {
    if (call.duration < fastest->duration) fastest = &call;
  }
  if (duration > fastest->duration) *fastest = {start, duration, thread.tid, thread.name};
}

void keep(Thread& thread, const Function& function, wire::Tally& tally, uint64_t id) {
  ++tally.kept;
  // Nothing waits for the verdict on a call that was neither sampled nor carried.
  if (function.info.coroutine == 0 && thread.last_sampled.load(std::memory_order_relaxed) < id) return;
  wire::RingWriter& verdicts = thread.verdicts;
  if (verdicts.ring() == nullptr) return;
  const size_t room = verdicts.room();
  if (room == 0) return verdicts.count_loss();
  verdicts.push(id);
  if (room == verdicts.capacity() / 2) ring_doorbell();
}

}  // namespace

void add_call(Thread& thread, const Function& function, wire::Tally& tally, uint64_t id, uint64_t duration) {
  // The counters of two CPUs may differ by a little.
  if (duration > wire::kLongestDuration) duration = 0;
  if (tally.min == UINT64_MAX) {
    tally.total = tally.latest = tally.min = duration;
  } else {
    add_ordinary_call(tally, duration);
  }
  remember_if_slowest(thread, tally, id, duration);
  if (function.slower_than != 0 && duration >= function.slower_than) keep(thread, function, tally, id);

  uint64_t slow_path_threshold = function.slower_than != 0 ? function.slower_than : wire::kLongestDuration;
  if (function.long_call != 0) slow_path_threshold = std::min(slow_path_threshold, function.long_call);
  for (const wire::SlowCall& call : tally.slowest)
    slow_path_threshold = std::min(slow_path_threshold, call.duration + 1);
  tally.slow_path_threshold = slow_path_threshold;
}

void mark_closed(Thread& thread, Scope& scope) {
  scope.call = Scope::kClosed;
  scope.frame = 0;
  wire::Tally* tally = thread.tallies.find(scope.function);
  if (tally == nullptr) return;
  // Fibers and coroutines can have several calls of one function open on a thread.
  uint64_t oldest = 0;
  for_each_open(thread, [&](const Scope& other, const Function&) {
    if (other.function == scope.function) oldest = other.start;
  });
  tally->open_since.store(oldest, std::memory_order_release);
}

void abandon(Thread& thread, Scope& scope) {
  const Function& function = *program.profiled.at(scope.function);
  wire::Tally* tally = thread.tallies.find(scope.function);
  if (tally != nullptr && function.info.timed != 0) {
    add_call(thread, function, *tally, scope.call_id(), count_in_handler() - scope.start);
  }
  mark_closed(thread, scope);
}

bool is_on_main_line(Thread& thread, uint64_t frame) {
  return thread.stack.contains(frame) && sys::is_readable(frame) && live_frame_is_on_main_line(thread, frame);
}

bool live_frame_is_on_main_line(Thread& thread, uint64_t frame) {
  if (!thread.stack.contains(frame)) return false;
  StackReader stack(thread.stack, frame);

  for (uint64_t record = frame, below = 0; record > below && stack.reach_record(record);) {
    if (cpu::strip_signature(StackReader::word(record + 8)) == program.setup.fiber_root) return false;
    stack.advance(record);
    below = std::exchange(record, StackReader::word(record));
  }
  return true;
}

bool has_risen_above(Thread& thread, uint64_t frame, Position here) {
  return frame < here.sp && here.fp >= here.sp && here.fp % 8 == 0 && is_on_main_line(thread, here.fp) &&
         is_on_main_line(thread, frame) && !sys::is_on_alternate_stack();
}

bool was_left(Thread& thread, uint64_t frame, uint64_t return_address, Position here) {
  // Below a stack without a guard page, a freed fiber stack can pass for the thread's own.
  constexpr uint64_t kNear = 1 << 20;
  if (!thread.stack.contains(frame) || (frame - here.sp >= kNear && !sys::is_readable(frame + 8)))
    return false;
  return StackReader::word(frame + 8) != return_address || has_risen_above(thread, frame, here);
}

void close_departed(Thread& thread) {
  if (!thread.has_departed.load(std::memory_order_relaxed) || !thread.has_departed.exchange(false)) return;
  for (std::atomic<uint64_t>& entry : thread.departed) {
    const uint64_t call = entry.exchange(0);
    for (Scope* scope = thread.scopes + 1; call != 0 && scope <= thread.top; ++scope) {
      if ((scope->call & ~Scope::kSlowExit) != call) continue;
      mark_closed(thread, *scope);
      break;
    }
  }
}

const Scope* innermost_scope(const Thread* thread) {
  if (thread == nullptr) return nullptr;
  for (const Scope* scope = __atomic_load_n(&thread->top, __ATOMIC_RELAXED); scope > thread->scopes;
       --scope) {
    if (scope->is_open()) return scope;
  }
  return nullptr;
}

uint64_t age_of_innermost_call(const Thread* thread, uint64_t count) {
  const Scope* scope = innermost_scope(thread);
  return scope != nullptr ? scope->age_ns(count) : UINT64_MAX;
}

bool is_in_wall_scope(const Thread& thread) {
  bool wall = false;
  const auto visit = [&](const auto&, const Function& function) { wall |= function.info.wall != 0; };
  for_each_open(thread, visit);
  for_each_carried(thread, visit);
  return wall;
}

size_t list_scopes(const Thread* thread, wire::RecordScope (&scopes)[wire::kMaxRecordScopes],
                   uint64_t begun_by) {
  ScopeList list(scopes);
  if (thread != nullptr) {
    for_each_open(*thread, [&](const Scope& scope, const Function& function) {
      if (scope.start > begun_by) return;
      const bool slow = function.slower_than != 0 &&
                        static_cast<int64_t>(count_in_handler() - scope.start - function.slower_than) >= 0;
      list.add(function, wire::Relation::Inside, scope.call_id(), slow);
    });
    for_each_carried(*thread, [&](uint64_t call, const Function& function) {
      list.add(function, wire::Relation::Carried, call, false);
    });
  }
  const Process& self = process();
  const uint32_t slots = std::min<uint32_t>(self.slot_count.load(), wire::kMaxThreads);
  for (uint32_t slot = 0; slot < slots && !list.has_every_file_of_all_threads(); ++slot) {
    if (!self.calls_for_all_threads[slot].load(std::memory_order_acquire)) continue;
    const Thread* other = self.slots[slot].load();
    if (other == thread) continue;
    for_each_open(*other, [&](const Scope&, const Function& function) {
      if (function.info.all_threads != 0) list.add(function, wire::Relation::Other, 0, false);
    });
  }
  return list.count();
}

}  // namespace nexus::probe
