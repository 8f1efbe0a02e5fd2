#include "collector/sources/ring_source.h"

namespace nexus::collector {
namespace {

// A loss only grows, and has to fit into a profile's signed values.
bool is_credible(uint64_t loss, uint64_t before) { return loss >= before && loss < uint64_t{1} << 61; }

}  // namespace

void RingSource::drain() {
  // Measured before the blocks are read, so that every function that these samples name is known.
  std::vector<uint64_t> available;
  host_.read_new_blocks();
  available.reserve(host_.sample_rings.size());
  for (const Ring& ring : host_.sample_rings) available.push_back(ring.reader.available());
  host_.read_new_blocks();
  aggregator_.read_new_functions();

  uint64_t lost = 0;
  uint64_t lost_ns = 0;
  for (size_t i = 0; i < available.size(); ++i) {
    Ring& ring = host_.sample_rings[i];
    while (host_.is_intact() && pop_sample(host_, ring, available[i], raw_)) add(raw_);
    lost += ring.shared->lost.load();
    lost_ns += ring.shared->lost_ns.load();
    if (lost != lost_) host_.check(ring.shared);
  }
  if (!is_credible(lost, lost_) || !is_credible(lost_ns, lost_ns_)) host_.note_damage();
  if (!host_.is_intact()) return;
  if (lost != lost_) aggregator_.add_lost(lost - lost_, lost_ns - lost_ns_);
  lost_ns_ = lost != lost_ ? lost_ns : lost_ns_;
  lost_ = lost;
  aggregator_.settle_slow_calls();
}

void RingSource::add(const RawSample& raw) {
  const wire::RecordHeader& header = raw.header;
  if (header.kind == wire::SampleKind::StillBlocked) {
    const auto found = last_blocked_.find(header.watch);
    if (found != last_blocked_.end()) aggregator_.add(found->second, header.weight_ns, 1);
    return;
  }
  Sample sample{finisher_.finish(raw), raw.scopes, header.tid, name_of(header.thread),
                header.kind == wire::SampleKind::Blocked};
  if (header.kind == wire::SampleKind::Witness)
    return unseen_.add_witness(std::move(sample), header.weight_ns);
  if (header.weight_ns != 0) aggregator_.add(sample, header.weight_ns, 1);
  if (sample.blocked) {
    last_blocked_[header.watch] = std::move(sample);
  } else if (header.waited_ns >= wire::kShortestWait) {
    sample.blocked = true;
    aggregator_.add(sample, header.waited_ns, 0);
  }
}

}  // namespace nexus::collector
