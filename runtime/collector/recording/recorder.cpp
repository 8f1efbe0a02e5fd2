#include "collector/recording/recorder.h"

namespace nexus::collector {

Recording& Recorder::open(Selection selection, uint64_t from_ns, Recording::Sink sink) {
  Recording& recording = recordings_.emplace_back(std::move(selection), from_ns, std::move(sink),
                                                  TimeMeasure(status_, ++seed_), generated_, wakers_);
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

Recorder::Recordings Recorder::candidates_for(const Sample& sample) {
  Recordings candidates(of_process_.begin(), of_process_.end());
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
  return candidates;
}

// There is a choice if the recording wants the sample, or may want it.
std::optional<Selection::Choice> Recorder::choose(Recording& recording, const Sample& sample) {
  std::optional<Selection::Choice> choice = recording.selection().choose(sample, functions_);
  if (!choice) return choice;
  if (pending_.is_any_kept(choice->awaited)) choice->awaited.clear();
  grown_.insert(&recording);
  return choice;
}

void Recorder::add(const Call& call) {
  if (!call.is_slow) return;
  pending_.keep(call.id);
  if (!call.is_open) ended_[call.id] = call.span;
  const Function* function = functions_.find(call.id.first);
  if (function == nullptr || !keeps_other_threads(function->info)) return;
  for (Recording* recording : by_function_[function->index])
    others_.note_slow(*recording, call, function->info.coroutine != 0);
}

// A sample stands for some time around its moment, but not for any outside the call with slower_than that it was in.
Span Recorder::span_in_call(const Sample& sample) const {
  const Scopes& scopes = sample.context.scopes;
  const bool is_inside = !scopes.empty() && scopes[0].relation == wire::Relation::Inside;
  const Function* function = is_inside ? functions_.find(scopes[0].function) : nullptr;
  if (function == nullptr || function->info.slower_than_ns == 0) return sample.span;
  const auto ended = ended_.find(scopes[0].id());
  const Span call = ended != ended_.end() ? ended->second : Span{scopes[0].start_ns, UINT64_MAX};
  const auto inside = [&](uint64_t ns) { return std::min(std::max(ns, call.from_ns), call.until_ns); };
  return {inside(sample.span.from_ns), inside(sample.span.until_ns)};
}

void Recorder::add(const Sample& sample, const std::shared_ptr<const Wake>& wake) {
  for (Recording* recording : candidates_for(sample)) {
    std::optional<Selection::Choice> choice = choose(*recording, sample);
    const bool is_wanted = choice && choice->awaited.empty();
    std::optional<RowKey> as_other =
        is_wanted ? std::nullopt : recording->selection().choose_as_other(sample, functions_);
    const Values values = choice || as_other ? recording->weigh(sample) : Values();
    if (values == Values{}) continue;
    if (recording->selection().options().waits != 0) {
      if (choice) choice->key.wake = wake;
      if (as_other) as_other->wake = wake;
    }
    if (as_other) {
      others_.hold(*recording, {*std::move(as_other), choice ? choice->awaited : CallIds()}, sample, values);
      grown_.insert(recording);
    }
    if (!choice) continue;
    Amount amount = Amount::of(values, span_in_call(sample));
    is_wanted ? recording->add(std::move(choice->key), std::move(amount))
              : pending_.hold(*recording, *std::move(choice), amount);
  }
}

void Recorder::add_samples(const Batch& batch) {
  const bool follows_waits = std::ranges::any_of(
      recordings_, [](const Recording& recording) { return recording.selection().options().waits != 0; });
  // A wait is divided as soon as its time has come, so the history takes the whole batch first.
  std::vector<std::shared_ptr<const Wake>> wakes(batch.samples.size());
  if (follows_waits) {
    std::ranges::transform(batch.samples, wakes.begin(),
                           [this](const Sample& each) { return wakers_.add(each); });
    for (const WaitEnd& end : batch.wait_ends) wakers_.add(end);
    wakers_.advance(batch.listed_at_ns);
  } else {
    wakers_.clear();
  }
  for (size_t index = 0; index < wakes.size(); ++index) {
    if (is_shown(batch.samples[index].remainder)) add(batch.samples[index], wakes[index]);
  }
}

void Recorder::add(const HeapEvent& event) {
  if (event.kind == wire::HeapEventKind::Work) {
    Sample sample{.context = event.context, .activity = Activity::Counting};
    sample.values[kWork] = event.weight;
    return add(sample, nullptr);
  }
  blocks_.add(event);
  if (event.kind != wire::HeapEventKind::Allocation) return;
  const Sample sample{event.context, Activity::Allocating};
  for (Recording* recording : candidates_for(sample)) {
    std::optional<Selection::Choice> choice = choose(*recording, sample);
    if (!choice) continue;
    // What was held comes first, since it happened first.
    blocks_.bill_kept(pending_);
    blocks_.bill(event.address, *recording, *std::move(choice));
  }
}

void Recorder::add(const Batch& batch) {
  is_generated_fresh_ = false;
  for (; known_functions_ < functions_.profiled.size(); ++known_functions_) {
    for (Recording* recording : of_process_) recording->admit(functions_.profiled[known_functions_]);
  }
  absl::flat_hash_set<CallId> open;
  for (const Call& call : batch.calls) {
    add(call);
    if (call.is_open) open.insert(call.id);
  }
  add_samples(batch);
  ended_.clear();
  blocks_.bill_kept(pending_);
  for (const HeapEvent& event : batch.heap) add(event);
  uint64_t lost = batch.lost;
  if (batch.has_open_calls)
    lost += others_.settle(batch, open, pending_) + pending_.make_room(open) + blocks_.make_room(open);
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
