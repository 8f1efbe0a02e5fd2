#include "collector/recording/recorder.h"

namespace nexus::collector {

Recording& Recorder::open(Selection selection, uint64_t from_ns, Recording::Sink sink) {
  Recording& recording = recordings_.emplace_back(std::move(selection), from_ns, std::move(sink),
                                                  TimeMeasure(status_, ++seed_), generated_);
  if (!recording.selection().is_of_process()) return recording;
  of_process_.push_back(&recording);
  for (size_t index = 0; index < known_functions_; ++index) recording.admit(functions_.profiled[index]);
  return recording;
}

void Recorder::route(const Function& function, Recording& recording) {
  by_function_[function.index].push_back(&recording);
  recording.admit(function);
}

void Recorder::close(Recording& recording) {
  std::erase(of_process_, &recording);
  blocks_.forget(recording);
  recordings_.remove_if([&](const Recording& each) { return &each == &recording; });
}

// Calls visit(recording, choice) for each recording that wants the sample, or may want it.
template <class Visit>
void Recorder::for_each_choice(const Sample& sample, Visit visit) {
  absl::InlinedVector<Recording*, 4> candidates(of_process_.begin(), of_process_.end());
  for (const Scope& scope : sample.context.scopes) {
    if (scope.is_slow) pending_.keep(scope.id());
    for (Recording* recording : by_function_[scope.function]) {
      if (std::ranges::count(candidates, recording) == 0) candidates.push_back(recording);
    }
  }
  if (const Stack* stack = sample.context.stack.get(); stack != nullptr && !is_generated_fresh_) {
    is_generated_fresh_ = std::ranges::count(stack->frames, nullptr, &Frame::binary) != 0;
    if (is_generated_fresh_) generated_.refresh();
  }
  for (Recording* recording : candidates) {
    std::optional<Selection::Choice> choice = recording->selection().choose(sample, functions_);
    if (!choice) continue;
    if (pending_.is_any_kept(choice->awaited)) choice->awaited.clear();
    visit(*recording, *choice);
    grown_.insert(recording);
  }
}

void Recorder::add(const HeapEvent& event) {
  blocks_.add(event);
  if (event.kind != wire::HeapEventKind::Allocation) return;
  for_each_choice({event.context, Activity::Allocating},
                  [&](Recording& recording, Selection::Choice& choice) {
                    // What was held comes first, since it happened first.
                    blocks_.bill_kept(pending_);
                    blocks_.bill(event.address, recording, std::move(choice));
                  });
}

void Recorder::add(const Batch& batch) {
  is_generated_fresh_ = false;
  for (; known_functions_ < functions_.profiled.size(); ++known_functions_) {
    for (Recording* recording : of_process_) recording->admit(functions_.profiled[known_functions_]);
  }
  absl::flat_hash_set<CallId> open;
  for (const Call& call : batch.calls) {
    if (call.is_slow) pending_.keep(call.id);
    if (call.is_open) open.insert(call.id);
  }
  for (const Sample& sample : batch.samples) {
    if (!is_shown(sample.remainder)) continue;
    for_each_choice(sample, [&](Recording& recording, Selection::Choice& choice) {
      const Values values = recording.weigh(sample);
      if (values == Values{}) return;
      choice.awaited.empty() ? recording.add(std::move(choice.key), values)
                             : pending_.hold(recording, std::move(choice), values);
    });
  }
  blocks_.bill_kept(pending_);
  for (const HeapEvent& event : batch.heap) add(event);
  uint64_t lost = batch.lost;
  if (batch.has_open_calls) lost += pending_.make_room(open) + blocks_.make_room(open);
  // Nobody knows whose the lost samples were, so every recording is told.
  if (lost != 0) {
    for (Recording& recording : recordings_) recording.add_lost(lost);
  }
  for (const Call& call : batch.calls) {
    if (const auto files = by_function_.find(call.id.first); !call.is_open && files != by_function_.end()) {
      for (Recording* recording : files->second) recording->note_end(call);
    }
  }
  // The budget is shared, so one that has not grown may have to give way too.
  if (Sums::are_over_budget()) {
    for (Recording& recording : recordings_) grown_.insert(&recording);
  }
  for (Recording* recording : grown_) recording->keep_within_budget();
  grown_.clear();
}

}  // namespace nexus::collector
