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
  if (thread.editing != 0) return false;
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
    record.header().anchor = anchor;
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
  if (ending == wire::Ending::Complete && close_scopes(thread, [&](const Scope& scope) {
        return unwinder.skipped(scope.frame) && is_on_main_line(thread, scope.frame);
      })) {
    return false;
  }
  record.add_frames(unwinder.count(), ending);
  if (ending == wire::Ending::NoRule) {
    hand_over(thread, record, stack, unwinder.position(), max_depth - unwinder.count());
  }
  record.add_fingerprints();
  return true;
}

}  // namespace

[[gnu::noinline]] void introduce_stack(Thread& thread) {
  if (thread.introduced || !open_outlet(thread.outlet, thread.slot, kRingWords, kStackWords)) return;
  thread.introduced = true;
  RecordBuilder record(thread.outlet, wire::SampleKind::Running, thread.tid, 0);
  if (add_stack(thread, record, callers_registers()) && record.header().ending == wire::Ending::NoRule)
    record.send();
}

void capture(Thread& thread, const wire::Registers& registers, const Bill& bill) {
  if (!open_outlet(thread.outlet, thread.slot, kRingWords, kStackWords)) return;

  close_scopes(thread, [&](const Scope& scope) {
    return was_left(thread, scope.frame, scope.return_address, {registers.sp, registers.fp});
  });
  for (;;) {
    RecordBuilder record(thread.outlet, bill.kind, thread.tid, bill.weight_ns);
    if (sampling_is_on() && record.add_scopes(&thread, bill.begun_by)) {
      if (!add_stack(thread, record, registers)) continue;
      thread.name = sys::thread_name();
      thread.last_sampled.store(count_in_handler(), std::memory_order_relaxed);
      record.header().thread = thread.name;
      record.header().waited_ns = bill.waited_ns;
    } else if (bill.kind != wire::SampleKind::Witness) {
      return;
    }
    // A witness outside every scope still counts: it shows that the time it stands for belongs to no profile.
    record.send();
    return;
  }
}

}  // namespace nexus::probe
