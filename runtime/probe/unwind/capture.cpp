#include "probe/unwind/capture.h"

#include "probe/calls/scopes.h"
#include "probe/unwind/record_builder.h"
#include "probe/unwind/unwinder.h"

namespace nexus::probe {
namespace {

constexpr size_t kRingWords = size_t{1} << 16;
constexpr size_t kStackWords = 4096;

// Closes the scopes that longjmp has left, and those that went to another thread.
template <class IsGone>
bool close_scopes(Thread& thread, IsGone is_gone) {
  if (thread.calls.editing != 0) return false;
  close_departed(thread);
  bool closed = false;
  for (Scope* scope = thread.top; scope > thread.scopes; --scope) {
    if (!scope->is_open() || !is_gone(*scope)) continue;
    abandon(thread, *scope);
    closed = true;
  }
  return closed;
}

// The first frame record at or beyond `end`: by the chain from `fp` if that holds, else a scope's. 0 if none.
uint64_t find_anchor(Thread& thread, StackReader stack, uint64_t fp, uint64_t end) {
  while (stack.reach_record(fp)) {
    if (fp + 16 > end) return fp;
    const uint64_t caller = StackReader::word(fp);
    if (caller <= fp) break;
    fp = caller;
  }
  for (const Scope* scope = thread.top; scope > thread.scopes; --scope) {
    if (scope->is_open() && scope->frame + 16 > end && stack.reach_record(scope->frame)) return scope->frame;
  }
  return 0;
}

// Leaves the rest to the collector: a copy of the nearest stack and, if there is more, the frames beyond it.
void hand_over(Thread& thread, RecordBuilder& record, StackReader& stack, wire::Registers at,
               size_t depth_left) {
  const uint64_t start = (at.sp - cpu::kRedZone) & ~uint64_t{7};
  // Under pressure, shorter copies keep the ring from overflowing while the collector learns the rules.
  const size_t most = std::min(kStackWords, std::max<size_t>(thread.outlet.ring.room() / 8, 64));
  const uint64_t end = start + (most * 8);
  record.header().registers = at;
  record.header().stack_start = start;

  const uint64_t anchor = stack.top() != 0 && end >= stack.top() ? 0 : find_anchor(thread, stack, at.fp, end);
  if (anchor != 0) {
    StackReader beyond = stack;
    Unwinder tail(
        shared().rules, beyond,
        {cpu::strip_signature(StackReader::word(anchor + 8)), anchor + 16, StackReader::word(anchor), 0});
    const wire::Ending ending = tail.walk<Unwinder::Unknown::Guess>(record.end(), depth_left);
    record.header().tail_anchor = anchor;
    record.add_tail(tail.count(), ending);
  }

  // Beyond a fiber's stack lies memory that another thread may be unmapping.
  const long copied = stack.top() == 0 ? sys::copy_memory(record.end(), start, end - start) : -1;
  if (copied >= 0) return record.add_stack(static_cast<size_t>(copied) / 8);
  size_t words = 0;
  for (uint64_t address = start; address < end && stack.reach_surely(address); address += 8) {
    record.end()[words++] = StackReader::word(address);
  }
  record.add_stack(words);
}

// Returns false if the walk showed that a listed scope is no longer open.
bool add_stack(Thread& thread, RecordBuilder& record, const wire::Registers& registers) {
  const size_t max_depth = program.setup.max_depth;
  StackReader stack(thread.stack, registers.sp);
  Unwinder unwinder(shared().rules, stack, registers);
  const wire::Ending ending = unwinder.walk(record.end(), max_depth);
  const std::span keys(record.end(), unwinder.count());
  // A call that is still running has its frame in a whole stack that passes that place.
  bool is_running = false;
  const auto is_gone = [&](const Scope& scope) {
    if (is_running || scope.frame <= registers.sp || scope.frame >= unwinder.position().sp) return false;
    is_running = !unwinder.skipped(scope.frame) &&
                 std::ranges::find(keys, cpu::strip_signature(scope.return_address)) != keys.end();
    return !is_running && is_on_main_line(thread, scope.frame);
  };
  if (ending == wire::Ending::Complete && close_scopes(thread, is_gone)) return false;
  record.add_frames(unwinder.count(), ending);
  if (ending == wire::Ending::NoRule) {
    hand_over(thread, record, stack, unwinder.position(), max_depth - unwinder.count());
  }
  record.add_fingerprints();
  return true;
}

}  // namespace

void capture(Thread& thread, const wire::Registers& registers, const Observation& observation) {
  if (!open_outlet(thread.outlet, thread.slot, kRingWords, kStackWords)) return;

  close_scopes(thread, [&](const Scope& scope) {
    return was_left(thread, scope.frame, scope.return_address, {registers.sp, registers.fp});
  });
  for (;;) {
    RecordBuilder record(thread.outlet, observation.kind, thread.tid, observation.time);
    const bool is_wanted = sampling_is_on() && record.add_scopes(&thread);
    if (is_wanted) last_sampled(thread).store(count_in_handler(), std::memory_order_relaxed);
    if (observation.wants_stack && (is_wanted || observation.kind == wire::RecordKind::Start)) {
      if (!add_stack(thread, record, registers)) continue;
      thread.name = sys::thread_name();
    }
    wire::RecordHeader& header = record.header();
    header.readings = observation.readings;
    header.intervals = observation.intervals;
    header.thread = thread.name;
    header.ends_first_call = static_cast<uint8_t>(observation.ends_first_call);
    std::atomic<uint32_t>& is_losing = thread.shared->is_losing;
    header.follows_loss = static_cast<uint8_t>(is_losing.load(std::memory_order_relaxed));
    // A record outside every scope counts too: it shows that the time it stands for belongs to no profile.
    is_losing.store(record.send() ? 0 : 1, std::memory_order_relaxed);
    return;
  }
}

}  // namespace nexus::probe
