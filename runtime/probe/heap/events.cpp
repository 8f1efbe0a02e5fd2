#include "probe/heap/events.h"

#include <utility>

#include "probe/core/lock.h"
#include "probe/core/messages.h"
#include "probe/launch/session.h"
#include "probe/unwind/capture.h"
#include "probe/unwind/stack_copy.h"

namespace nexus::probe {
namespace {

constexpr size_t kHeapRingWords = size_t{1} << 18;
// With this much room a record is never cut short. Frees go on into what that leaves.
constexpr size_t kRoomForAllocation = (8 * kInlineStackWords) + wire::kHeapEventWords;
// The last place is kept for a Gap.
constexpr size_t kRoomForFree = 2 * wire::kHeapEventWords;
// In counts, a fraction of a millisecond: a burst of samples reads the thread's name once.
constexpr uint64_t kNameLasts = 1 << 17;

// Under Process::heap_lock.
constinit struct {
  RecordOutlet outlet;
  uint32_t generation;  // of the process that it belongs to
  uint64_t rang_at;
} stream{};

bool is_streaming() { return stream.generation == program.generation && process().shared.load() != nullptr; }

bool open_stream() {
  if (is_streaming()) return true;
  stream = {};
  // Where address space is short, the threads' rings need it too.
  const size_t words = process().shared_size >> 28 != 0 ? kHeapRingWords : kHeapRingWords / 4;
  if (!attach_ring(stream.outlet.ring, wire::BlockKind::HeapRing, words, 0)) return false;
  stream.generation = program.generation;
  return true;
}

void call_collector() {
  stream.rang_at = stream.outlet.ring.position();
  ring_doorbell();
}

void push(const wire::HeapEvent& event) {
  wire::RingWriter& ring = stream.outlet.ring;
  const uint64_t words[] = {static_cast<uint64_t>(event.kind), event.address, event.size, event.weight};
  ring.push(words, wire::kHeapEventWords);
  if (ring.position() - stream.rang_at >= ring.capacity() / 4) call_collector();
}

// Returns whether it was sent.
bool push_free(wire::HeapEventKind kind, uint64_t address) {
  wire::RingWriter& ring = stream.outlet.ring;
  if (await_room(ring, kRoomForFree)) {
    push({kind, address, 0, 0});
    return true;
  }
  if (ring.room() >= wire::kHeapEventWords) push({wire::HeapEventKind::Gap, 0, 0, 0});
  return false;
}

void send_record(Thread& thread, const wire::HeapEvent& event, const wire::Registers& caller,
                 bool is_sampling) {
  const uint64_t now = count_in_handler();
  if (now - thread.heap.named_at > kNameLasts) {
    thread.name = sys::thread_name();
    thread.heap.named_at = now;
  }
  close_left_scopes(thread, caller);
  for (;;) {
    RecordBuilder record(stream.outlet, wire::RecordKind::Allocation, thread.tid, now);
    if (record.add_scopes(&thread, is_sampling)) last_sampled(thread).store(now, std::memory_order_relaxed);
    if (!add_stack(thread, record, caller)) continue;
    record.header().thread = thread.name;
    const bool is_first_unread = stream.outlet.ring.room() == stream.outlet.ring.capacity();
    push(event);
    record.send();
    // Until the collector has published the rules, each sample from here is a copy of the stack.
    if (record.header().ending == wire::Ending::NoRule && is_first_unread &&
        record.header().fingerprints == 0)
      call_collector();
    return;
  }
}

}  // namespace

constinit Marks sampled_blocks{};

void send_allocation(Thread& thread, const wire::HeapEvent& event, const wire::Registers& caller,
                     bool is_sampling) {
  const sys::BlockedSignals blocked;
  const Locked locked(process().heap_lock);
  if (!open_stream() || !open_outlet(stream.outlet, 0, 0, kInlineStackWords)) return;
  if (!await_room(stream.outlet.ring, kRoomForAllocation)) return stream.outlet.ring.count_loss();
  send_record(thread, event, caller, is_sampling);
  if (sampled_blocks.set(event.address)) return;
  warn_once(Warning::Marks, "no memory to follow some blocks; they do not count as in use");
  push_free(wire::HeapEventKind::Free, event.address);
}

void send_block_event(wire::HeapEventKind kind, const void* block) {
  const auto address = reinterpret_cast<uint64_t>(block);
  const sys::BlockedSignals blocked;
  const Locked locked(process().heap_lock);
  const bool lives_on = kind == wire::HeapEventKind::ResizeFailed;
  if (!lives_on) sampled_blocks.clear(address);
  if (!is_streaming() || process().exiting.load(std::memory_order_relaxed)) return;
  if (push_free(kind, address) && lives_on) sampled_blocks.set(address);
}

}  // namespace nexus::probe
