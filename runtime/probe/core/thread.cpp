#include "probe/core/thread.h"

#include <utility>

#include "probe/core/messages.h"

namespace nexus::probe {

NEXUS_PER_PROCESS PerProcess<Slots> slots;

namespace {

constinit Thread unknown_thread{};

// A stack that reaches further below its thread's control block is treated like a fiber's.
constexpr uint64_t kLargestThreadStack = uint64_t{256} << 20;

void find_stack(Thread& thread) {
  const auto thread_pointer = reinterpret_cast<uint64_t>(__builtin_thread_pointer());
  // The only thread of a forked child has the process's id, but may have been born as another.
  if (thread_pointer == program.main_thread_pointer || thread.tid == program.loaded_by_pid) {
    const uint64_t low = program.main_stack_top - program.main_stack_size;
    thread.stack.reset(program.main_stack_top, low, low);
  } else {
    // glibc puts a thread's control block at the top of its stack.
    thread.stack.reset(thread_pointer, thread_pointer,
                       thread_pointer > kLargestThreadStack ? thread_pointer - kLargestThreadStack : 0);
  }
}

TraceState buffers_of(const TraceState& trace) {
  TraceState kept{};
  kept.top = kept.scopes = trace.scopes;
  kept.capacity = trace.capacity;
  kept.ring = trace.ring;
  kept.deferred = trace.deferred;
  kept.expected = trace.expected;
  return kept;
}

void introduce(const Thread& thread) {
  wire::ThreadSlot& slot = *thread.shared;
  slot.inline_state = reinterpret_cast<uint64_t>(&thread);
  slot.scopes = reinterpret_cast<uint64_t>(thread.scopes);
  slot.stack_top = thread.stack.top();
  slot.tid.store(thread.tid);
}

// Readies a slot for its next thread. Its tallies and rings stay.
void clear(Thread& thread) {
  delete_timer(thread);
  for (Scope* scope = thread.top; scope > thread.scopes; --scope) {
    if (wire::Tally* tally = thread.tallies.find(scope->function)) tally->open_since.store(0);
    scope->call = 0;
  }
  thread.top = thread.scopes;
  thread.trace = buffers_of(thread.trace);
  thread.calls = {};
  thread.cpu = {};
  thread.wall = {};
  thread.coroutines.forget_thread();
  thread.heap.interrupt();
  if (thread.work.counters != nullptr) thread.work.counters->live = nullptr;
  // The next thread must take the slow path once for each function, to start its own sampling.
  for (uint32_t i = 0; i < program.profiled_count; ++i) {
    if (wire::Tally* tally = thread.tallies.find(kFirstFunction + i))
      tally->slow_path_flags.store(wire::kNeedsSetUp);
  }
  if (thread.shared == nullptr) return;
  // Word by word, since an assignment of this size would become a call of memset.
  auto* const words = reinterpret_cast<std::atomic<uint64_t>*>(thread.shared);
  for (size_t i = 0; i < sizeof *thread.shared / 8; ++i) words[i].store(0, std::memory_order_relaxed);
}

bool is_gone(uint32_t tid) { return sys::call(SYS_tgkill, process().pid, tid, 0) == -ESRCH; }

template <class Suits>
Thread* claim_slot_that(uint32_t tid, Suits suits) {
  for (Slot& slot : slots->all()) {
    uint32_t owner = 0;
    Thread* thread = slot.owner.load(std::memory_order_relaxed) == 0 ? slot.thread.load() : nullptr;
    if (thread != nullptr && suits(*thread) && slot.owner.compare_exchange_strong(owner, tid)) return thread;
  }
  return nullptr;
}

// A thread can make calls after it has freed its slot, in a destructor or a signal handler. Its traced events are in
// order only if they all go through one ring, so the slot waits for it until it is gone.
Thread* claim_free_slot(uint32_t tid) {
  Thread* own =
      thread_has_ended ? claim_slot_that(tid, [&](Thread& slot) { return slot.tid == tid; }) : nullptr;
  if (own != nullptr) return own;
  return claim_slot_that(tid, [&](Thread& slot) {
    return slot.trace.ring.ring() == nullptr || slot.tid == tid || is_gone(slot.tid);
  });
}

// A thread that got its slot while it was already ending could not free it. Each check costs a system call, so a sweep waits
// until there are a quarter more slots than the last one left in use.
bool free_abandoned_slots(uint32_t tid) {
  const std::span all = slots->all();
  if (all.size() < slots->sweep_at.load()) return false;
  size_t in_use = all.size();
  for (Slot& slot : all) {
    uint32_t owner = slot.owner.load();
    Thread* thread = slot.thread.load();
    if (thread == nullptr || owner == 0 || !is_gone(owner) || !slot.owner.compare_exchange_strong(owner, tid))
      continue;
    clear(*thread);
    slot.owner.store(0);
    --in_use;
  }
  slots->sweep_at.store(std::min(in_use + (in_use / 4), wire::kMaxThreads));
  return in_use != all.size();
}

Thread* make_slot(uint32_t tid) {
  if (slots->count.load() >= wire::kMaxThreads) return nullptr;
  auto* thread =
      static_cast<Thread*>(sys::map(program.page_size + kScopesOffset + ((kMaxScopes + 1) * sizeof(Scope))));
  if (thread == nullptr) return nullptr;
  sys::call(SYS_madvise, thread, program.page_size, MADV_WIPEONFORK);
  thread->slot = slots->count.fetch_add(1);
  if (thread->slot >= wire::kMaxThreads) return nullptr;
  thread->scopes = scopes_of(*thread);
  thread->scopes[0].frame = ~uint64_t{0};
  thread->top = thread->scopes;
  thread->last = thread->scopes + kMaxScopes - 1;
  slots->table[thread->slot].owner.store(tid);
  slots->table[thread->slot].thread.store(thread);
  return thread;
}

}  // namespace

NEXUS_THREAD_LOCAL Thread* current_thread = &unknown_thread;
NEXUS_THREAD_LOCAL bool thread_has_ended = false;

Thread* adopt_thread() {
  if (current_thread->tid != 0) return current_thread;
  const uint32_t tid = sys::thread_id();
  if (sys::is_forbidden(SYS_gettid)) return nullptr;
  Thread* thread = claim_free_slot(tid);
  if (thread == nullptr && free_abandoned_slots(tid)) thread = claim_free_slot(tid);
  if (thread == nullptr) thread = make_slot(tid);
  if (thread == nullptr) {
    warn_once(Warning::Threads, "no room for another thread; some threads are not recorded");
    return nullptr;
  }
  thread->tid = tid;
  thread->name = sys::thread_name();
  find_stack(*thread);
  if (thread->shared != nullptr) introduce(*thread);
  current_thread = thread;
  ask_for_thread_end();
  return thread;
}

bool ask_for_thread_end() {
  // glibc keeps the first 32 keys in the thread's control block, and allocates for the others.
  return program.has_thread_key && program.thread_key < 32 &&
         pthread_setspecific(program.thread_key, &program.thread_key) == 0;
}

void release_thread(Thread& thread) {
  forget_thread();
  thread_has_ended = true;
  clear(thread);
  slots->table[thread.slot].owner.store(0);
}

void forget_thread() { current_thread = &unknown_thread; }

void destroy_timer(int timer) {
  sys::call(SYS_timer_delete, timer);
  slots->timers.fetch_sub(1);
}

void delete_timer(Thread& thread) {
  thread.cpu.armed = false;
  if (thread.shared != nullptr) thread.shared->armed.store(0);
  if (std::exchange(thread.cpu.has_timer, false)) destroy_timer(thread.cpu.timer);
}

bool share_thread(Thread& thread) {
  if (thread.shared != nullptr) return true;
  wire::Block* block = allocate_block(wire::BlockKind::Thread, sizeof(wire::ThreadSlot), thread.slot);
  if (block == nullptr) return false;
  thread.shared = block->payload<wire::ThreadSlot>();
  introduce(thread);
  publish_block(*block);
  return true;
}

bool attach_ring(wire::RingWriter& writer, wire::BlockKind kind, size_t words, uint32_t slot) {
  if (writer.ring() != nullptr) return true;
  wire::Block* block = allocate_block(kind, sizeof(wire::Ring) + (words * 8), slot);
  if (block == nullptr) return false;
  publish_block(*block);
  writer.attach(block->payload<wire::Ring>(), words);
  return true;
}

}  // namespace nexus::probe
