#include "collector/aggregate/aggregator.h"

#include <absl/container/inlined_vector.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <filesystem>

#include "base/system.h"
#include "collector/system/file_pattern.h"

namespace nexus::collector {
namespace {

// A window wants waits and allocations also under functions whose own files do not.
Sample for_functions_with(uint8_t wire::FunctionInfo::* option, const Host& host, Sample sample) {
  Scopes& scopes = sample.context.scopes;
  const auto lacks_it = [&](const Scope& scope) {
    return host.functions.find(scope.function)->info.*option == 0;
  };
  scopes.erase(std::remove_if(scopes.begin(), scopes.end(), lacks_it), scopes.end());
  return sample;
}

// A file covers the part of the sampling window that lies after its first call.
void add_times(const Host& host, const Output& output, Delta& delta) {
  const uint64_t now_ns = base::now_ns();
  const uint64_t start_ns =
      std::clamp(host.memory.header().window_start_ns.load(), output.opened_ns(), now_ns);
  const uint64_t end_ns = std::clamp(host.memory.header().window_end_ns.load(), start_ns, now_ns);
  delta.start_ns = static_cast<int64_t>(base::read_clock(CLOCK_REALTIME) - (now_ns - start_ns));
  delta.duration_ns = static_cast<int64_t>(end_ns - start_ns);
}

}  // namespace

Output& Aggregator::output_for(const std::string& pattern, bool is_internal) {
  // Thousands of functions may name one file, and resolving its links takes system calls.
  Output*& known = by_pattern_[pattern];
  if (known != nullptr) return *known;
  const std::string path = is_internal ? pattern : expand_pattern(pattern, host_.setup.pid);
  std::error_code error;
  const std::filesystem::path real = std::filesystem::weakly_canonical(path, error);
  Output*& output = by_path_[error ? path : real.string()];
  if (output == nullptr)
    output = &outputs_.emplace_back(OutputSpec{pattern, is_internal}, make_measure_(), base::now_ns());
  known = output;
  return *output;
}

void Aggregator::read_new_functions() {
  for (; known_functions_ < host_.functions.profiled.size(); ++known_functions_) {
    const Function& function = host_.functions.profiled[known_functions_];
    std::vector<Output*>& outputs = by_function_[&function];
    if (!function.file.empty()) outputs.push_back(&output_for(function.file, false));
    if (const std::string folder = host_.setup.run_folder; !folder.empty()) {
      // An id alone may come twice: after a while, or in another namespace.
      if (run_file_.empty())
        run_file_ = absl::StrCat(folder, "/", base::now_ns(), "-", host_.setup.pid, ".pb");
      outputs.push_back(&output_for(run_file_, true));
    }
    for (Output* output : outputs) output->admit(function);
  }
}

void Aggregator::add(const Samples& samples, uint64_t lost) {
  read_new_functions();
  for (const Sample& sample : samples)
    sample.activity == Activity::Running ? add(sample)
                                         : add(for_functions_with(&wire::FunctionInfo::wall, host_, sample));
  tell_of_loss(lost + pending_.settle());
}

void Aggregator::tell_of_loss(uint64_t lost) {
  if (lost == 0) return;
  for (Output& output : outputs_) output.add_lost(lost);
}

void Aggregator::add(const Sample& sample) {
  if (!is_shown(sample.remainder)) return;
  for (Output* output : outputs_of(sample)) {
    Place place = place_in(*output, sample);
    const Values values = output->weigh(sample);
    if (values.empty()) continue;
    if (place.undecided.empty()) {
      output->add(std::move(place.key), values);
    } else {
      pending_.hold(place.undecided, *output, std::move(place.key), values);
    }
  }
}

void Aggregator::add(const std::vector<HeapEvent>& events) {
  // What was held comes first, since it happened first.
  tell_of_loss(blocks_.settle(pending_));
  for (const HeapEvent& event : events) {
    blocks_.add(event);
    const Sample sample = for_functions_with(&wire::FunctionInfo::memory, host_, {event.context});
    for (Output* output : outputs_of(sample)) {
      auto [key, undecided] = place_in(*output, sample);
      key.is_allocation = true;
      output->limit_threads(key, 0);
      if (undecided.empty()) {
        blocks_.bill_kept(pending_);
        blocks_.bill(event.address, *output->heap(), std::move(key));
      } else {
        blocks_.hold(event.address, *output->heap(), std::move(key), undecided);
      }
    }
  }
}

absl::InlinedVector<Output*, 4> Aggregator::outputs_of(const Sample& sample) {
  absl::InlinedVector<Output*, 4> outputs;
  for (const Scope& scope : sample.context.scopes) {
    for (Output* output : by_function_[host_.functions.find(scope.function)]) {
      if (std::ranges::find(outputs, output) == outputs.end()) outputs.push_back(output);
    }
  }
  return outputs;
}

// The innermost scope labels the sample, but carried work stays so in the functions that it calls. The sample counts once
// any of the file's scopes wants it.
Aggregator::Place Aggregator::place_in(const Output& output, const Sample& sample) {
  const Context& context = sample.context;
  Place place{};
  bool is_wanted = false;
  for (const Scope& scope : context.scopes) {
    const Function* function = host_.functions.find(scope.function);
    const std::vector<Output*>& outputs = by_function_[function];
    if (std::ranges::find(outputs, &output) == outputs.end()) continue;
    if (place.undecided.empty()) {
      const uint64_t call = function->info.slower_than_ns != 0 ? scope.call : 0;
      place.key = {stack_of(sample), function, scope.relation, sample.activity, context.tid,
                   context.thread,   call};
      if (sample.contention != nullptr && output.shows_holders()) place.key.contention = *sample.contention;
    }
    if (scope.relation == wire::Relation::Carried) place.key.relation = scope.relation;
    if (function->info.slower_than_ns != 0 && scope.is_slow) pending_.keep(scope.call);
    is_wanted |= function->info.slower_than_ns == 0 || pending_.is_kept(scope.call);
    place.undecided.push_back(scope.call);
  }
  if (is_wanted) place.undecided.clear();
  return place;
}

std::vector<Delta> Aggregator::take_deltas(bool open_calls_age) {
  pending_.keep_open_slow_calls();
  blocks_.bill_kept(pending_);
  const absl::flat_hash_set<const Function*> changed = totals_.refresh(open_calls_age);
  std::vector<Delta> deltas;
  for (size_t index = 0; index < outputs_.size(); ++index) {
    Output& output = outputs_[index];
    if (std::ranges::none_of(output.functions(),
                             [&](const Function* each) { return totals_.of(*each).calls != 0; }))
      continue;
    Delta& delta = deltas.emplace_back(output.take_delta());
    delta.output = index;
    add_times(host_, output, delta);
    delta.changed |=
        std::ranges::any_of(output.functions(), [&](const Function* each) { return changed.contains(each); });
    if (!delta.changed) continue;
    delta.namesakes = names_of_namesakes(output.functions());
    profile::CallsByFunction calls;
    for (const Function* function : output.functions()) {
      profile::CallStats stats = totals_.of(*function);
      if (const auto name = delta.namesakes.find(function); name != delta.namesakes.end())
        stats.function = name->second;
      if (stats.calls != 0) calls.add(stats);
      if (function->info.slower_than_ns != 0)
        std::ranges::copy(totals_.open_calls(*function), std::back_inserter(delta.open_calls));
    }
    delta.calls = std::move(calls).take();
  }
  return deltas;
}

}  // namespace nexus::collector
