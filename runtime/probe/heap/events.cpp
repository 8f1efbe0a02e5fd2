#include "probe/heap/events.h"

#include <bit>

#include "probe/core/clock.h"
#include "probe/core/messages.h"
#include "probe/launch/session.h"
#include "probe/unwind/capture.h"

namespace nexus::probe {
namespace {

constexpr size_t kHeapRingWords = size_t{1} << 17;
// With this much room a record is never cut short. Frees go on into what that leaves.
constexpr size_t kRoomForAllocation = (8 * kInlineStackWords) + wire::kHeapEventWords;
// In counts, some milliseconds. Samples of time read the thread's name too.
constexpr uint64_t kNameLasts = 1 << 23;
// Longer than a lane's holder waits for a collector that does not answer.
constexpr uint64_t kLongestWaitForLane = 6 * sys::kSecond;

// A ring that one thread at a time borrows. So there are only as many as there have been events at once, and a signal
// handler that allocates in the midst of an event simply takes another.
struct Lane {
  RecordOutlet outlet;
  uint64_t rang_at;
};
constexpr int kLanes = 16;
struct Lanes {
  std::atomic<uint32_t> taken;     // a bit for each
  std::atomic<uint64_t> stuck_at;  // the next event's number when none came free, plus one
  Lane all[kLanes];
};
NEXUS_PER_PROCESS PerProcess<Lanes> lanes;

// Returns a lane's index, or kLanes if no event has been sent for long. Then signal handlers have jumped out of all.
int take_lane() {
  uint64_t last_event = 0;
  for (uint64_t deadline_ns = 0;;) {
    uint32_t taken = lanes->taken.load(std::memory_order_relaxed);
    for (int lane = 0; (lane = std::countr_one(taken)) < kLanes;) {
      if (lanes->taken.compare_exchange_weak(taken, taken | 1U << lane)) return lane;
    }
    const uint64_t event = shared().heap.next.load();
    const uint64_t now_ns = sys::read_clock(CLOCK_MONOTONIC);
    if (deadline_ns == 0 || event != last_event) deadline_ns = now_ns + kLongestWaitForLane;
    last_event = event;
    if (now_ns > deadline_ns) lanes->stuck_at.store(event + 1);
    if (lanes->stuck_at.load() == event + 1) return kLanes;
    sys::sleep(sys::kMillisecond / 4);
  }
}

class BorrowedLane {
 public:
  BorrowedLane() : index_(take_lane()) {}
  ~BorrowedLane() {
    if (index_ != kLanes) lanes->taken.fetch_and(~(1U << index_), std::memory_order_release);
  }
  BorrowedLane(const BorrowedLane&) = delete;
  BorrowedLane& operator=(const BorrowedLane&) = delete;

  // Null if there is no such room to be had.
  [[nodiscard]] Lane* with_room(size_t words) const {
    if (index_ == kLanes) return nullptr;
    Lane& lane = lanes->all[index_];
    // Where address space is short, the threads' rings need it too.
    const size_t ring_words = shared_memory->file_size() >> 28 != 0 ? kHeapRingWords : kHeapRingWords / 2;
    const bool is_open = attach_ring(lane.outlet.ring, wire::BlockKind::HeapRing, ring_words, 0) &&
                         open_outlet(lane.outlet, 0, ring_words);
    return is_open && await_room(lane.outlet.ring, words) ? &lane : nullptr;
  }

 private:
  int index_;
};

void call_collector(Lane& lane) {
  lane.rang_at = lane.outlet.ring.position();
  ring_doorbell();
}

void push(Lane& lane, const wire::HeapEvent& event) {
  const uint64_t words[wire::kHeapEventWords] = {shared().heap.next.fetch_add(1),
                                                 static_cast<uint64_t>(event.kind), event.address, event.size,
                                                 event.weight};
  lane.outlet.ring.push(words, wire::kHeapEventWords);
}

void call_collector_in_time(Lane& lane) {
  if (lane.outlet.ring.position() - lane.rang_at >= lane.outlet.ring.capacity() / 4) call_collector(lane);
}

// Returns whether it was sent.
bool send_record(Thread& thread, const wire::HeapEvent& event, const wire::Registers& caller,
                 bool is_sampling) {
  const BorrowedLane borrowed;
  Lane* const lane = borrowed.with_room(kRoomForAllocation);
  if (lane == nullptr) return false;
  const uint64_t now = read_count();
  if (now - thread.heap.named_at > kNameLasts) {
    thread.name = sys::thread_name();
    thread.heap.named_at = now;
  }
  close_left_scopes(thread, caller);
  for (;;) {
    RecordBuilder record(lane->outlet, wire::RecordKind::Allocation, thread.tid, now);
    if (record.add_scopes(thread, is_sampling)) last_sampled(thread).store(now, std::memory_order_relaxed);
    if (!add_stack(thread, record, caller)) continue;
    record.header().thread = thread.name;
    const bool is_first_unread = lane->outlet.ring.room() == lane->outlet.ring.capacity();
    lane->outlet.ring.rewind_if_empty();
    push(*lane, event);
    record.send();
    // Until the collector has published the rules, each sample from here is a copy of the stack.
    const bool awaits_rules =
        record.header().ending == wire::Ending::NoRule && record.header().fingerprints == 0;
    awaits_rules&& is_first_unread ? call_collector(*lane) : call_collector_in_time(*lane);
    return true;
  }
}

}  // namespace

constinit Marks sampled_blocks{};

void send_allocation(Thread& thread, const wire::HeapEvent& event, const wire::Registers& caller,
                     bool is_sampling) {
  if (!send_record(thread, event, caller, is_sampling)) {
    shared().heap.lost_allocations.fetch_add(1);
  } else if (!sampled_blocks.set(event.address)) {
    warn_once(Warning::Marks, "no memory to follow some blocks; they do not count as in use");
    send_block_event(wire::HeapEventKind::Free, event.address);
  }
}

void send_work(Thread& thread, uint64_t weight, const wire::Registers& caller) {
  if (!send_record(thread, {wire::HeapEventKind::Work, 0, 0, weight}, caller, /*is_sampling=*/true))
    shared().heap.lost_allocations.fetch_add(1);
}

void send_block_event(wire::HeapEventKind kind, uint64_t address) {
  kind == wire::HeapEventKind::ResizeFailed ? (void)sampled_blocks.set(address)
                                            : sampled_blocks.clear(address);
  if (process().shared.load() == nullptr || process().exiting.load(std::memory_order_relaxed)) return;
  const BorrowedLane borrowed;
  if (Lane* lane = borrowed.with_room(wire::kHeapEventWords)) {
    push(*lane, {kind, address, 0, reinterpret_cast<uint64_t>(__builtin_thread_pointer()) >> 10});
    return call_collector_in_time(*lane);
  }
  wire::HeapOrder& order = shared().heap;
  const uint64_t next = order.next.load();
  for (uint64_t gap = order.gap_before.load();
       gap < next && !order.gap_before.compare_exchange_weak(gap, next);) {
  }
}

}  // namespace nexus::probe
