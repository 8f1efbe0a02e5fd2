#include "collector/sources/slow_calls.h"

#include "collector/accounting/arithmetic.h"
#include "collector/process/open_coroutines.h"

namespace nexus::collector {

void SlowCalls::list_open_calls(std::vector<Call>& calls) {
  const uint64_t now = host_.clock.now();
  const auto add = [&](const Function& function, uint64_t id, uint32_t tid, uint64_t duration) {
    const Span span{host_.clock.to_ns(above(now, duration)), host_.clock.to_ns(now)};
    calls.push_back(
        {{function.index, id}, tid, span, true, host_.clock.to_ns(duration) >= function.info.slower_than_ns});
  };
  const OpenCoroutines coroutines = find_open_coroutines(host_);
  for (const auto& [id, entry] : coroutines) {
    if (entry.function->info.slower_than_ns != 0)
      add(*entry.function, entry.call, entry.tid, entry.duration.read(now));
  }
  for (const Tally& tally : host_.blocks.tallies) {
    const Function& function = *tally.function;
    const uint64_t start = function.info.slower_than_ns != 0 ? tally.shared->open_since.load() : 0;
    if (start > 1 && !coroutines.contains({function.index, start}))
      add(function, tally.call_id(start), host_.blocks.tid_in(tally.slot), above(now, start));
  }
}

void SlowCalls::read(const Turn& turn, Batch& batch) {
  if (!host_.memory.is_intact()) return;
  // In this order, a slow call that ends meanwhile is in one of the two lists.
  batch.has_open_calls = turn.lists_open_calls;
  batch.listed_at_ns = host_.clock.now_ns();
  if (turn.lists_open_calls) list_open_calls(batch.calls);
  uint64_t lost = 0;
  for (Ring& ring : host_.blocks.call_rings) {
    uint64_t words = ring.reader.available();
    if (words > ring.reader.capacity()) return host_.memory.note_damage();
    const bool has_records = words != 0;
    for (; words >= wire::kCallRecordWords; words -= wire::kCallRecordWords) {
      std::array<uint64_t, wire::kCallRecordWords> raw{};
      ring.reader.pop(raw.data(), raw.size());
      if (!host_.memory.check(ring.shared)) return;
      const auto call = std::bit_cast<wire::CallRecord>(raw);
      batch.calls.push_back({{call.function, call.id},
                             call.tid,
                             {host_.clock.to_ns(call.start), host_.clock.to_ns(call.start + call.duration)}});
    }
    if (has_records) host_.blocks.announce_room(ring);
    lost += ring.shared->lost.load();
  }
  if (!host_.memory.is_intact()) return;
  batch.lost_calls = lost - std::exchange(lost_, lost);
  batch.lost += batch.lost_calls;
}

}  // namespace nexus::collector
