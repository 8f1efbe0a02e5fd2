#include "probe/unwind/capture.h"

#include "probe/scopes/scopes.h"
#include "probe/unwind/record_builder.h"
#include "probe/unwind/stack_copy.h"
#include "probe/unwind/unwinder.h"

namespace nexus::probe {
namespace {

constexpr size_t kRingWords = size_t{1} << 16;

// Closes the scopes that longjmp has left, and those that went to another thread.
template <class IsGone>
bool close_scopes(Thread& thread, IsGone is_gone) {
  if (thread.calls.editing != 0) return false;
  close_departed(thread);
  bool closed = false;
  for (Scope* scope = thread.top; scope > thread.scopes; --scope) {
    if (!scope->is_open() || !is_gone(*scope)) continue;
    // An allocation's sample runs with signals unblocked, so a handler may have got here first.
    const sys::BlockedSignals blocked;
    if (scope->is_open()) abandon(thread, *scope);
    closed = true;
  }
  return closed;
}

// Reading the name takes a system call. So a thread that has kept its name for a while is asked at few of its perf samples.
void refresh_name(Thread& thread, const Observation& observation) {
  constexpr uint64_t kAWhile = 100 * sys::kMillisecond;
  constexpr uint64_t kBetweenQuestions = 12 * sys::kMillisecond;
  CpuState& cpu = thread.cpu;
  const bool is_settled = !cpu.was_renamed && cpu.ticked_at_ns - cpu.armed_at_ns > kAWhile;
  cpu.since_name_ns += observation.intervals.perf_ns;
  if (is_settled && observation.kind == wire::RecordKind::PerfSample && cpu.since_name_ns < kBetweenQuestions)
    return;
  cpu.since_name_ns = 0;
  const wire::ThreadName name = sys::thread_name();
  cpu.was_renamed |= name.words[0] != thread.name.words[0] || name.words[1] != thread.name.words[1];
  thread.name = name;
}

}  // namespace

void close_left_scopes(Thread& thread, const wire::Registers& registers) {
  close_scopes(thread, [&](const Scope& scope) {
    return was_left(thread, scope.frame, scope.return_address, {registers.sp, registers.fp});
  });
}

bool add_stack(Thread& thread, RecordBuilder& record, const wire::Registers& registers) {
  const valgrind::ErrorsIgnored ignored;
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
  record.header().starts_at_call = static_cast<uint8_t>(registers.link == registers.key);
  record.header().is_on_fiber = static_cast<uint8_t>(stack.top() == 0);
  record.header().ends_at_null = static_cast<uint8_t>(unwinder.position().key == 0);
  if (ending == wire::Ending::NoRule) {
    add_stack_copy(thread, record, stack, unwinder.position(), max_depth - unwinder.count());
    if (thread.cpu.interrupted != nullptr) record.add_general_registers(*thread.cpu.interrupted);
  }
  record.add_awaiters(thread.coroutines.shown);
  record.add_fingerprints();
  return true;
}

void capture(Thread& thread, const wire::Registers& registers, const Observation& observation) {
  if (!open_outlet(thread.outlet, thread.slot, kRingWords)) return;

  close_left_scopes(thread, registers);
  for (;;) {
    RecordBuilder record(thread.outlet, observation.kind, thread.tid, observation.time);
    const bool files_want_samples = sampling_is_on();
    const bool is_wanted = record.add_scopes(thread, files_want_samples, observation.ended);
    const bool may_be_waker = files_want_samples && process().follows_waits.load(std::memory_order_relaxed);
    if (is_wanted) last_sampled(thread).store(count_in_handler(), std::memory_order_relaxed);
    if (observation.wants_stack &&
        (is_wanted || may_be_waker || observation.kind == wire::RecordKind::Start ||
         observation.held_lock != 0)) {
      if (!add_stack(thread, record, registers)) continue;
      refresh_name(thread, observation);
    }
    wire::RecordHeader& header = record.header();
    header.readings = observation.readings;
    header.intervals = observation.intervals;
    header.thread = thread.name;
    header.is_between_ticks = static_cast<uint8_t>(observation.is_between_ticks);
    header.ends_first_call = static_cast<uint8_t>(observation.ends_first_call);
    header.blocks_signal = static_cast<uint8_t>(observation.blocks_signal);
    header.held_lock = observation.held_lock;
    std::atomic<uint32_t>& is_losing = thread.shared->is_losing;
    header.follows_loss = static_cast<uint8_t>(is_losing.load(std::memory_order_relaxed));
    // A record outside every scope counts too: it shows that the time it stands for belongs to no profile.
    is_losing.store(record.send_or_thin_out() ? 0 : 1, std::memory_order_relaxed);
    return;
  }
}

}  // namespace nexus::probe
