#include "collector/session/pipeline.h"

#include "collector/system/log.h"

namespace nexus::collector {

void Pipeline::take_in(Turn turn, absl::FunctionRef<void(const Batch&)> before_recording) {
  turn.lists_open_calls |= recorder_.is_crowded();
  Batch batch;
  batch.records.swap(records_);
  for (Source* source : sources_) source->read(turn, batch);
  accountant_.add_in_order(batch.records);
  batch.records.clear();
  // A turn has more after the collector was held up. That room is not kept, or the longest delay would set its size.
  constexpr size_t kUsualRecords = 512;
  if (batch.records.capacity() <= kUsualRecords) batch.records.swap(records_);
  for (const Deadlock& deadlock : accountant_.take_deadlocks()) say(describe(deadlock));
  std::ranges::move(std::exchange(batch.samples, accountant_.take_samples()),
                    std::back_inserter(batch.samples));
  before_recording(batch);
  recorder_.add(batch);
}

}  // namespace nexus::collector
