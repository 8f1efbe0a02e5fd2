// The entry points that every coroutine calls. They keep the thread's list of running coroutines, and give each coroutine
// its parts in the calls that create or await it.
#include <nexus/abi.h>

#include <algorithm>
#include <utility>

#include "probe/calls/scope_edits.h"
#include "probe/core/lock.h"
#include "probe/core/messages.h"
#include "probe/core/readiness.h"
#include "probe/core/startup.h"
#include "probe/coroutines/await_tree.h"
#include "probe/coroutines/stretches.h"
#include "probe/system/valgrind.h"
#include "probe/unwind/capture.h"

namespace nexus::probe {
namespace {

using Cause = StretchEnd::Cause;

// The word of nexus_coroutine_offset.
NEXUS_THREAD_LOCAL uint64_t follows_coroutines = 0;
constinit bool is_under_valgrind = false;

uint64_t number_of(const void* pointer) { return reinterpret_cast<uint64_t>(pointer); }

void update_following(const CoroutineState& state) {
  follows_coroutines = number_of(state.running) | state.depth | state.word_count;
}

[[gnu::noinline]] Thread* start_following() {
  follows_coroutines = 0;
  const SettingUp setting_up;
  return start_process() ? start_thread() : nullptr;
}

// Runs `handle`, unless a signal handler has interrupted the runtime, which may hold a call's lock.
template <class Handle>
[[gnu::always_inline, gnu::flatten]] inline void on_thread(Handle handle) {
  if (is_setting_up) return;
  Thread* const thread = current_thread->tid != 0 ? current_thread : start_following();
  if (thread == nullptr) return;
  const Editing editing(*thread, number_of(__builtin_frame_address(0)));
  if (editing.is_nested()) return;
  const WorkBoundary boundary(*thread, false);
  const wire::Registers caller = callers_registers();
  CoroutineEvent event(*thread, caller);
  handle(event);
  update_following(thread->coroutines);
}

Coroutine* innermost(Thread& thread) {
  Coroutine*& running = thread.coroutines.running;
  return running != nullptr && running->thread != &thread ? running = nullptr : running;
}

Coroutine* outer_of(const Coroutine& coroutine) {
  Coroutine* const outer = coroutine.outer;
  return outer != nullptr && outer->thread == coroutine.thread && outer->level + 1 == coroutine.level
             ? outer
             : nullptr;
}

// The co_await whose await_suspend has led here, with no coroutine in between.
const RecentAwait* open_await(const CoroutineState& state) {
  const RecentAwait& await = state.open[state.depth % CoroutineState::kRecentAwaits];
  return state.depth != 0 && await.depth == state.depth && await.running == state.running ? &await : nullptr;
}

Coroutine* new_coroutine(Thread& thread, nexus_coroutine& state, uint64_t handle, uint64_t size,
                         uint64_t opening) {
  auto* coroutine =
      static_cast<Coroutine*>(thread.coroutines.coroutines.take({sizeof(Coroutine)}, thread.slot));
  state.record = number_of(coroutine);
  if (coroutine == nullptr) {
    warn_once(Warning::Coroutines, "too many coroutines at once; some are not recorded");
    return nullptr;
  }
  coroutine->generation = program.generation;
  coroutine->has_run = true;
  coroutine->is_operand = false;
  coroutine->state = &state;
  coroutine->handle = handle;
  coroutine->size = size;
  coroutine->opening = opening;
  coroutine->host = 0;
  return coroutine;
}

// A child of fork has a record of the parent's, and a profiled call counts there from where it first runs.
[[gnu::noinline]] Coroutine* renew_after_fork(Thread& thread, nexus_coroutine& state, Coroutine& old) {
  Coroutine* const coroutine = new_coroutine(thread, state, old.handle, old.size, old.opening);
  if (coroutine == nullptr || !old.is_profiled()) return coroutine;
  const Function& function = *old.own().function;
  wire::Tally* const tally = tally_for(function);
  const Scope* const inherited = find_scope(thread, number_of(&state));
  const bool has_start = inherited != nullptr && function.info.timed != 0;
  if (tally == nullptr ||
      !begin_call(thread, *coroutine, function, has_start ? inherited->start : read_count())) {
    close_stretch(thread, number_of(&state));
  } else if (inherited == nullptr) {
    ++tally->calls;
  } else {
    Part& own = coroutine->own();
    own.is_running = true;
    own.labels = 0;
    own.call->running = 1;
    own.call->id = has_start ? inherited->id : own.call->id;
    coroutine->resumed_at = 0;
  }
  return coroutine;
}

Coroutine* record_of(Thread& thread, nexus_coroutine& state) {
  auto* const coroutine = reinterpret_cast<Coroutine*>(state.record);
  return coroutine == nullptr || coroutine->generation == program.generation
             ? coroutine
             : renew_after_fork(thread, state, *coroutine);
}

void next_epoch(Coroutine& coroutine) {
  coroutine.epoch.store(coroutine.epoch.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
}

// The coroutine's part in the call, which may be a new one. Null if it has no room for that, or is the call's root.
Part* part_in(Coroutine& coroutine, CoroutineCall& call) {
  for (unsigned left = coroutine.used; left != 0; left &= left - 1) {
    Part& part = coroutine.outermost(left);
    if (part.call == &call && part.serial == call.serial) return &part != &coroutine.own() ? &part : nullptr;
  }
  const unsigned unused = ~unsigned{coroutine.used} % (1U << Coroutine::kOwn);
  if (unused == 0) return nullptr;
  begin_part(coroutine.outermost(unused), coroutine, call);
  return &coroutine.outermost(unused);
}

// Visits each part of `source` beside the coroutine's part in the same call, under its lock, unless `source` has left that epoch.
template <class Visit>
void for_each_shared_call(Coroutine& coroutine, Coroutine& source, uint64_t epoch, Visit visit) {
  constexpr unsigned kAll = (2U << Coroutine::kOwn) - 1;
  const unsigned used = __atomic_load_n(&source.used, __ATOMIC_RELAXED);
  // If there is no room for all, the second outermost is left out.
  for (unsigned left = used == kAll ? used & ~2U : used; left != 0; left &= left - 1) {
    Part& outer = source.outermost(left);
    CoroutineCall* const call = __atomic_load_n(&outer.call, __ATOMIC_RELAXED);
    if (call == nullptr) continue;
    const CallLock lock(*call);
    if (source.epoch.load(std::memory_order_relaxed) != epoch || outer.serial != call->serial) continue;
    if (Part* part = part_in(coroutine, *call)) visit(*part, outer);
  }
}

[[gnu::noinline]] void join(CoroutineEvent& event, Coroutine& coroutine, const RecentAwait& await) {
  coroutine.host = await.host;
  // As a rule the operand has created it, and it is attached already.
  const Part& first = coroutine.parts[0];
  const Part* const awaiter =
      first.call != nullptr ? __atomic_load_n(&first.awaiter, __ATOMIC_RELAXED) : nullptr;
  if (coroutine.is_operand && awaiter != nullptr && awaiter->coroutine == await.coroutine) return;
  for_each_shared_call(coroutine, *await.coroutine, await.epoch, [&](Part& part, Part& outer) {
    attach(event.thread, part, outer, event.waited(*part.call));
  });
}

// The co_await, if any, that is starting a coroutine which has not run yet or has yielded.
const RecentAwait* find_awaiter(const CoroutineState& state, const Coroutine* coroutine, uint64_t handle) {
  if (points_to({state.words, state.word_count}, handle) && state.latest->running == state.running)
    return state.latest;
  // A scheduler may run its queue inside await_suspend.
  const bool is_awaited =
      coroutine != nullptr &&
      std::any_of(coroutine->parts, coroutine->parts + Coroutine::kOwn, [](const Part& part) {
        return part.call != nullptr && __atomic_load_n(&part.is_inside, __ATOMIC_RELAXED);
      });
  return is_awaited ? nullptr : open_await(state);
}

void show(Thread& thread, const Coroutine& coroutine) {
  thread.coroutines.shown = {StackReader::word(coroutine.frame + 8), coroutine.code, 0};
}

// Stops the stretch of `running` and of those that have called it, since a coroutine that is not theirs runs on top.
[[gnu::noinline]] void interrupt(Thread& thread, Coroutine& running, uint64_t frame) {
  const uint64_t key = cpu::strip_signature(StackReader::word(frame + 8));
  const wire::Registers caller{key, frame + 16, StackReader::word(frame), key};
  CoroutineEvent event(thread, caller);
  for (Coroutine* each = &running; each != nullptr; each = each->is_called ? outer_of(*each) : nullptr)
    end_stretch(event, *each, {Cause::Interrupted});
}

[[gnu::noinline]] void go_on(CoroutineEvent& event, Coroutine& running) {
  Coroutine* first = &running;
  running.inner = nullptr;
  for (Coroutine* outer = nullptr; first->is_called && (outer = outer_of(*first)) != nullptr; first = outer)
    outer->inner = first;
  // A fiber's stack may be gone.
  if (!event.thread.stack.contains(first->frame) && !sys::is_readable(first->frame + 8)) return;
  show(event.thread, *first);
  for (Coroutine* each = first; each != nullptr; each = each->inner) begin_stretch(event, *each, 0);
}

[[gnu::flatten]] void run(CoroutineEvent& event, Coroutine& coroutine, uint64_t frame, bool is_called,
                          uint64_t traits) {
  Thread& thread = event.thread;
  CoroutineState& state = thread.coroutines;
  Coroutine* const outer = state.running;
  coroutine.is_called = is_called && outer != nullptr;
  coroutine.thread = &thread;
  coroutine.outer = outer;
  coroutine.level = outer != nullptr ? outer->level + 1 : 0;
  coroutine.frame = frame;
  coroutine.code = event.caller.key;
  coroutine.stretch = coroutine.is_called ? outer->stretch : ++state.stretches | uint64_t{thread.slot} << 48;
  coroutine.host = coroutine.is_called ? coroutine.stretch : 0;
  if (!coroutine.is_called) {
    if (outer != nullptr) interrupt(thread, *outer, frame);
    show(thread, coroutine);
  }
  state.running = &coroutine;
  begin_stretch(event, coroutine, traits);
  coroutine.has_run |= (traits & NEXUS_COROUTINE_DESTROYED) == 0;
}

// Ends the stretches above that of `coroutine`, which longjmp or a fiber has left.
[[gnu::noinline]] void leave_inner(CoroutineEvent& event, const Coroutine& coroutine) {
  Coroutine*& running = event.thread.coroutines.running;
  while (running != nullptr && running->level > coroutine.level) {
    Coroutine& left = *std::exchange(running, outer_of(*running));
    end_stretch(event, left, {Cause::Interrupted});
    left.thread = nullptr;
  }
}

[[gnu::flatten]] void stop(CoroutineEvent& event, Coroutine& coroutine, const StretchEnd& end) {
  Thread& thread = event.thread;
  if (coroutine.thread == &thread && innermost(thread) != &coroutine) leave_inner(event, coroutine);
  const bool is_innermost = innermost(thread) == &coroutine;
  Coroutine* const outer = is_innermost ? outer_of(coroutine) : nullptr;
  end_stretch(event, coroutine, end);
  coroutine.thread = nullptr;
  if (is_innermost) thread.coroutines.running = outer;
  if (is_innermost && !coroutine.is_called) {
    thread.coroutines.shown.return_address = 0;
    if (outer != nullptr) go_on(event, *outer);
  }
  if (coroutine.used != 0) return;
  coroutine.state->record = 0;
  next_epoch(coroutine);
  coroutine.release();
}

// The awaiter may hold a handle, or point to a task in the coroutine's own frame that does.
std::span<const uint64_t> read_awaiter(CoroutineState& state, const Coroutine& coroutine, uint64_t awaiter,
                                       size_t size) {
  // The program may never have set some of these words.
  const auto word_at = [](uint64_t address) {
    return is_under_valgrind ? valgrind::as_defined(StackReader::word(address)) : StackReader::word(address);
  };
  size_t count = 0;
  for (size_t i = 0; i < std::min(size / 8, CoroutineState::kAwaiterWords); ++i) {
    const uint64_t word = state.words[count++] = word_at(awaiter + (i * 8));
    if (word % 8 == 0 && word - coroutine.handle <= coroutine.size - 8) state.words[count++] = word_at(word);
  }
  return {state.words, count};
}

[[gnu::always_inline]] inline void stop_for(Cause cause, nexus_coroutine& state) {
  const Function* ended = nullptr;
  on_thread([&](CoroutineEvent& event) __attribute__((flatten)) {
    Coroutine* const coroutine = record_of(event.thread, state);
    if (coroutine == nullptr) return;
    if (cause == Cause::Exits && coroutine->is_profiled()) ended = coroutine->own().function;
    if (cause == Cause::Defers) coroutine->has_run = false;
    if (!coroutine->is_operand) coroutine->host = 0;
    stop(event, *coroutine, {cause});
  });
  if (ended != nullptr && current_thread->tallies.find(ended->index) != nullptr)
    await_first_write(*current_thread, *ended);
}

}  // namespace
}  // namespace nexus::probe

using namespace nexus::probe;

// These are flattened, so that each has only the steps of its own event. What is rare or long is not inlined.
// Clang flattens only one level, so the steps in between have the attribute too.

NEXUS_API uint64_t nexus_coroutine_offset() {
  if (!is_ready()) return 0;
  __atomic_store_n(&is_under_valgrind, valgrind::is_running(), __ATOMIC_RELAXED);
  return number_of(&follows_coroutines) - number_of(__builtin_thread_pointer());
}

[[gnu::flatten]] NEXUS_API int nexus_coroutine_enter(nexus_coroutine* state, void* frame, void* handle,
                                                     uint64_t traits, const void* place, nexus_site* site) {
  nexus::wire::Tally* const tally = site != nullptr ? tally_for(site) : nullptr;
  if (tally == nullptr && follows_coroutines == 0) return 0;
  bool is_recorded = false;
  on_thread([&](CoroutineEvent& event) __attribute__((flatten)) {
    Thread& thread = event.thread;
    Coroutine* const creator = innermost(thread);
    const RecentAwait* const await = open_await(thread.coroutines);
    if (tally == nullptr && creator == nullptr && thread.coroutines.depth == 0) return;
    Coroutine* const coroutine = new_coroutine(thread, *state, number_of(handle),
                                               traits >> NEXUS_COROUTINE_SIZE_SHIFT, number_of(place) + 1);
    if (coroutine == nullptr) return;
    bool is_called = true;
    if (await != nullptr) {
      join(event, *coroutine, *await);
      is_called = creator != nullptr && await->host == creator->stretch;
    } else if (creator != nullptr) {
      // The creator's frame may lie on the stack of a fiber that is gone.
      const uint64_t address = number_of(&creator->state->operand);
      const bool is_readable = thread.stack.contains(creator->frame) || sys::is_readable(address);
      const uint64_t operand = is_readable ? StackReader::word(address) : 0;
      for_each_shared_call(*coroutine, *creator, creator->epoch.load(std::memory_order_relaxed),
                           [&](Part& part, Part& outer) { add_created(part, outer, operand); });
      coroutine->is_operand = operand != 0;
      is_called = operand != 0 || (traits & NEXUS_COROUTINE_DETACHED) == 0;
    }
    if (tally != nullptr) {
      if (std::exchange(thread.cpu.awaits_first_call, false)) thread.cpu.first_call = number_of(state);
      report_start(thread, *tally, site->state, event.caller);
      is_recorded = begin_call(thread, *coroutine, *program.profiled.at(site->state), event.now());
      tally->calls += is_recorded ? 1 : 0;
    }
    run(event, *coroutine, number_of(frame), is_called, 0);
  });
  return is_recorded ? 1 : 0;
}

[[gnu::flatten]] NEXUS_API void nexus_coroutine_resume(nexus_coroutine* state, void* frame, void* handle,
                                                       uint64_t traits, const void* place) {
  on_thread([&](CoroutineEvent& event) __attribute__((flatten)) {
    Thread& thread = event.thread;
    Coroutine* coroutine = record_of(thread, *state);
    // A signal handler has hidden its suspension.
    if (coroutine != nullptr && coroutine->thread != nullptr) return;
    const Coroutine* const outer = innermost(thread);
    const bool is_destroyed = (traits & NEXUS_COROUTINE_DESTROYED) != 0;
    const bool may_be_started =
        !is_destroyed && (traits & (NEXUS_COROUTINE_STARTS | NEXUS_COROUTINE_YIELDS)) != 0;
    const RecentAwait* await =
        may_be_started ? find_awaiter(thread.coroutines, coroutine, number_of(handle)) : nullptr;
    thread.coroutines.word_count = 0;
    if (coroutine == nullptr && (await != nullptr || outer != nullptr || thread.coroutines.depth != 0)) {
      coroutine = new_coroutine(thread, *state, number_of(handle), traits >> NEXUS_COROUTINE_SIZE_SHIFT,
                                number_of(place) + 1);
    }
    if (coroutine == nullptr) return;
    next_epoch(*coroutine);
    if (await != nullptr) join(event, *coroutine, *await);
    prepare_stretch(thread, *coroutine, event.caller);
    const bool is_iterated = await == nullptr && (traits & NEXUS_COROUTINE_YIELDS) != 0;
    run(event, *coroutine, number_of(frame),
        is_destroyed || is_iterated || (outer != nullptr && coroutine->host == outer->stretch), traits);
  });
}

[[gnu::flatten]] NEXUS_API void nexus_coroutine_await(nexus_coroutine* state, const void* place,
                                                      uint64_t number, const void* awaiter, size_t size) {
  on_thread([&](CoroutineEvent& event) __attribute__((flatten)) {
    Coroutine* const coroutine = record_of(event.thread, *state);
    if (coroutine == nullptr) return;
    CoroutineState& mine = event.thread.coroutines;
    const std::span<const uint64_t> words = read_awaiter(mine, *coroutine, number_of(awaiter), size);
    const uint64_t epoch = coroutine->epoch.load(std::memory_order_relaxed);
    const uint64_t host = coroutine->host;
    stop(event, *coroutine, {Cause::Awaits, number_of(place) + 1, number, words});
    mine.word_count = 0;
    if (awaiter == nullptr) return;
    RecentAwait& await = mine.open[++mine.depth % CoroutineState::kRecentAwaits];
    await = {coroutine, epoch, host, mine.running, mine.depth};
    mine.latest = &await;
    mine.word_count = words.size();
  });
}

NEXUS_API void nexus_coroutine_suspended() {
  CoroutineState& state = current_thread->coroutines;
  if (state.depth != 0 && current_thread->calls.editing == 0 && !is_setting_up) --state.depth;
  update_following(state);
}

[[gnu::flatten]] NEXUS_API void nexus_coroutine_defer(nexus_coroutine* state) {
  stop_for(Cause::Defers, *state);
}
[[gnu::flatten]] NEXUS_API void nexus_coroutine_suspend(nexus_coroutine* state) {
  stop_for(Cause::Yields, *state);
}
[[gnu::flatten]] NEXUS_API void nexus_coroutine_exit(nexus_coroutine* state) {
  stop_for(Cause::Exits, *state);
}
