#include "collector/session/pipeline.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "collector/system/log.h"

namespace nexus::collector {
namespace {

// A turn has more after the collector was held up. Their room is not kept, or the longest delay would set its size.
constexpr size_t kUsualRecords = 512;

}  // namespace

Pipeline::Pipeline(Host& host, const SamplingStatus& status, std::vector<Source*> sources, uint64_t seed)
    : sources_(std::move(sources)),
      accountant_(seed),
      aggregator_(host, [&status, seed]() mutable { return std::make_unique<TimeMeasure>(status, ++seed); }) {
}

void Pipeline::take_in(const Turn& turn) {
  for (Source* source : sources_) source->read(turn, batch_);
  accountant_.add_in_order(batch_.records);
  batch_.records.clear();
  if (batch_.records.capacity() > kUsualRecords) batch_.records.shrink_to_fit();
  for (const Deadlock& deadlock : accountant_.take_deadlocks()) say(describe(deadlock));
  Samples samples = accountant_.take_samples();
  std::ranges::move(std::exchange(batch_.samples, {}), std::back_inserter(samples));
  if (tap_ != nullptr) tap_->add(samples, batch_.lost, batch_.heap);
  aggregator_.add(samples, std::exchange(batch_.lost, 0));
  aggregator_.add(batch_.heap);
  // A burst of events must not keep its room.
  batch_.heap = std::vector<HeapEvent>();
}

}  // namespace nexus::collector
