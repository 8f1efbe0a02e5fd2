#include "collector/sources/ring_source.h"

#include <algorithm>

#include "collector/sources/open_calls.h"

namespace nexus::collector {
namespace {

// A loss only grows, and has to fit into a profile's signed values.
bool is_credible(uint64_t loss, uint64_t before) { return loss >= before && loss < uint64_t{1} << 61; }

// Whatever the program has written over a record, sums of its times must not overflow.
void bound(wire::Readings& readings, wire::Intervals& intervals) {
  constexpr uint64_t kYear = uint64_t{365} * 24 * 3600 * base::kSecond;
  if (readings.cpu_ns != wire::kUnread) readings.cpu_ns = std::min(readings.cpu_ns, 10 * kYear);
  for (uint64_t* interval : {&intervals.perf_ns, &intervals.tick_ns, &intervals.look_ns})
    *interval = std::min(*interval, 3600 * base::kSecond);
}

}  // namespace

void RingSource::read(const Turn& turn, Batch& batch) {
  // Measured before the blocks are read, so that every function that these records name is known.
  std::vector<uint64_t> available;
  host_.blocks.read_new();
  available.reserve(host_.blocks.sample_rings.size());
  const std::vector<RawSample> looks = looks_.take(batch.lost);
  if (!turn.is_still) {
    for (const Ring& ring : host_.blocks.sample_rings) available.push_back(ring.reader.available());
  }
  host_.blocks.read_new();

  uint64_t lost = turn.is_still ? lost_ : 0;
  for (size_t i = 0; i < available.size(); ++i) {
    Ring& ring = host_.blocks.sample_rings[i];
    while (host_.memory.is_intact() && pop_sample(host_.memory, ring, available[i], raw_))
      batch.records.push_back(convert(raw_));
    lost += ring.shared->lost.load();
    if (lost != lost_) host_.memory.check(ring.shared);
  }
  for (const RawSample& look : looks) batch.records.push_back(convert(look));
  wait_ends_.read(host_.memory.header().wait_ends, [&](const wire::WaitEnd& end) {
    batch.wait_ends.push_back(
        {{end.tid, host_.clock.to_ns(end.start)}, end.waker, host_.clock.to_ns(end.time)});
  });
  if (!looks.empty()) looks_.set_reused_starts(addresses_.reused_starts());
  if (!is_credible(lost, lost_)) host_.memory.note_damage();
  if (host_.memory.is_intact()) batch.lost += lost - std::exchange(lost_, lost);
  heap_.read([this](const RawSample& raw) { return convert(raw).context; }, batch);
  suspensions_.read(turn, batch);
}

void RingSource::locate(const RawSample& raw, const Function& function, const Stack& stack,
                        const wire::RecordScope& scope) {
  if (scope.return_address == 0 || function.symbol.empty() || located_.contains(&function)) return;
  const std::optional<Frame> frame = finisher_.frame_of(raw, stack, scope);
  if (!frame) return;
  located_.insert(&function);
  new_code_.push_back({*frame, function.symbol});
}

Record RingSource::convert(const RawSample& raw) {
  const wire::RecordHeader& header = raw.header;
  Record record{static_cast<RecordKind>(header.kind),
                host_.clock.to_ns(header.time),
                {header.tid, name_of(header.thread), {}, nullptr},
                header.readings,
                header.intervals,
                header.state,
                header.follows_loss != 0 ? Remainder::Lost : Remainder::None,
                header.ends_first_call != 0,
                header.blocks_signal != 0};
  record.is_between_ticks = header.is_between_ticks != 0;
  bound(record.readings, record.intervals);
  Context& context = record.context;
  if (header.has_stack != 0) {
    Stack stack = finisher_.finish(raw);
    stack.target = raw.target;
    context.stack = std::make_shared<const Stack>(std::move(stack));
  }
  locks_.add_to(record, raw);
  if (raw.wait_start != 0 && context.wait.lock == 0)
    context.wait.marked = {header.tid, host_.clock.to_ns(raw.wait_start)};
  const bool request_counts_waits =
      !raw.scopes.empty() && raw.scopes.back().function == wire::kWallRequestScope;
  auto next_labels = raw.labels.begin();
  for (const wire::RecordScope& scope : raw.scopes) {
    const wire::LabelIds* ids =
        scope.labels != 0 && next_labels != raw.labels.end() ? &*next_labels++ : nullptr;
    const Function* function = host_.functions.find(scope.function);
    if (function == nullptr || scope.relation > wire::Relation::Other) continue;
    if (context.stack != nullptr && finisher_.rules_out(raw, *context.stack, scope)) continue;
    if (context.stack != nullptr) locate(raw, *function, *context.stack, scope);
    const bool counts_waits =
        function->info.wall != 0 || (request_counts_waits && scope.relation != wire::Relation::Other);
    context.scopes.push_back({scope.function, scope.relation, scope.slow != 0, counts_waits, scope.call,
                              host_.clock.to_ns(scope.start),
                              ids != nullptr ? host_.blocks.labels.labels(scope.function, *ids) : nullptr});
  }
  if (host_.functions.follows_waits() && record.kind != RecordKind::Allocation)
    context.scopes.push_back(kScopeOfWakers);
  return record;
}

}  // namespace nexus::collector
