#include "collector/sources/heap_rings.h"

#include <algorithm>
#include <utility>

namespace nexus::collector {
namespace {

// Whatever the program has written over them, sums must not overflow.
constexpr uint64_t kLargestAmount = uint64_t{1} << 48;

}  // namespace

void HeapRings::read(ContextOf context_of, Batch& batch) {
  const wire::HeapOrder& order = host_.memory.header().heap;
  const uint64_t gap_before = order.gap_before.load();
  const uint64_t end = order.next.load();
  const uint64_t lost = order.lost_allocations.load();
  host_.blocks.read_new();
  if (lost < lost_ || lost > kLargestAmount) host_.memory.note_damage();
  if (!host_.memory.is_intact()) return;
  batch.lost += lost - std::exchange(lost_, lost);

  if (std::exchange(gap_before_, gap_before) != gap_before)
    batch.heap.push_back({{wire::HeapEventKind::Gap, 0, 0, 0}, gap_before, {}});
  // The list may grow meanwhile.
  for (size_t ring = 0, count = host_.blocks.heap_rings.size(); ring < count; ++ring)
    read_ring(host_.blocks.heap_rings[ring], end, context_of, batch.heap);
  const auto place = [](const HeapEvent& event) {
    return std::pair(event.number, event.kind != wire::HeapEventKind::Gap);
  };
  if (!std::ranges::is_sorted(batch.heap, {}, place)) std::ranges::sort(batch.heap, {}, place);
}

void HeapRings::read_ring(Ring& ring, uint64_t end, ContextOf context_of, std::vector<HeapEvent>& events) {
  uint64_t words = ring.reader.available();
  if (words == 0) return;
  // Now every function that these records name is known.
  host_.blocks.read_new();
  if (words > ring.reader.capacity()) return host_.memory.note_damage();
  while (words >= wire::kHeapEventWords && host_.memory.check(ring.shared)) {
    const bool is_later = ring.reader.peek(0) >= end;
    // No writer may be left waiting behind a number that never comes.
    if (is_later && ring.reader.peek(0) >= host_.memory.header().heap.next.load())
      return host_.memory.note_damage();
    const bool has_record = wire::has_record(static_cast<wire::HeapEventKind>(ring.reader.peek(1)));
    // A record that is not there is on its way, or its thread was killed.
    if (is_later || (has_record && words == wire::kHeapEventWords)) break;
    uint64_t fields[wire::kHeapEventWords];
    ring.reader.pop(fields, wire::kHeapEventWords);
    words -= wire::kHeapEventWords;
    const auto [number, kind, address, size, weight] = fields;
    if (kind >= static_cast<uint64_t>(wire::HeapEventKind::Gap) || weight > kLargestAmount)
      return host_.memory.note_damage();
    if (has_record && !pop_sample(host_.memory, ring, words, raw_)) return;
    events.push_back({{static_cast<wire::HeapEventKind>(kind), address, size, weight},
                      number,
                      has_record ? context_of(raw_) : Context()});
  }
  host_.blocks.announce_room(ring);
}

}  // namespace nexus::collector
