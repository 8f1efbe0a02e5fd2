#include "collector/aggregate/aggregator.h"

#include <absl/container/inlined_vector.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "collector/sinks/file_claim.h"

namespace nexus::collector {

Output& Aggregator::output_for(const std::string& pattern, const Function& function, bool is_internal) {
  const std::string path = is_internal ? pattern : expand_pattern(pattern, host_.setup().pid);
  std::error_code error;
  const std::filesystem::path real = std::filesystem::weakly_canonical(path, error);
  Output*& output = by_path_[error ? path : real.string()];
  if (output == nullptr) {
    output = &outputs_.emplace_back(
        OutputSpec{pattern, function.info.hz, function.info.wall != 0, base::now_ns(), is_internal},
        circumstances_);
  }
  return *output;
}

void Aggregator::read_new_functions() {
  for (; known_functions_ < host_.profiled.size(); ++known_functions_) {
    const Function& function = host_.profiled[known_functions_];
    std::vector<Output*>& outputs = by_function_[&function];
    if (!function.file.empty()) outputs.push_back(&output_for(function.file, function, false));
    if (const std::string folder = host_.setup().run_folder; !folder.empty()) {
      // The collector's id is new after an exec, unlike the program's.
      outputs.push_back(&output_for(folder + "/" + std::to_string(getpid()) + ".pb", function, true));
    }
    for (Output* output : outputs) output->functions.push_back(&function);
    const uint64_t period = base::kSecond / function.info.hz;
    period_ns_ = period_ns_ == 0 ? period : std::min(period_ns_, period);
    circumstances_.fastest_period_ns = period_ns_;
  }
}

void Aggregator::add(const Sample& sample, uint64_t ns, uint64_t looks) {
  absl::InlinedVector<Output*, 4> outputs;
  for (const wire::RecordScope& scope : sample.scopes) {
    const auto found = by_function_.find(host_.find_profiled(scope.function));
    if (found == by_function_.end() || scope.relation > wire::Relation::Other) return;
    for (Output* output : found->second) {
      if (std::ranges::find(outputs, output) == outputs.end()) outputs.push_back(output);
    }
  }
  for (Output* output : outputs) {
    if (!sample.blocked || output->spec().wall) add_to(*output, sample, ns, looks);
  }
}

void Aggregator::add_to(Output& output, const Sample& sample, uint64_t ns, uint64_t looks) {
  // The innermost scope labels the sample. It counts once any of the file's scopes wants it.
  std::optional<SampleKey> key;
  CallIds undecided;
  bool is_wanted = false;
  for (const wire::RecordScope& scope : sample.scopes) {
    const Function* function = host_.find_profiled(scope.function);
    const std::vector<Output*>& outputs = by_function_[function];
    if (std::ranges::find(outputs, &output) == outputs.end()) continue;
    if (!key)
      key = SampleKey{sample.stack, function, scope.relation, sample.blocked, sample.tid, sample.thread};
    if (function->info.slower_than_ns != 0 && scope.slow != 0) pending_.keep(scope.call);
    is_wanted |= function->info.slower_than_ns == 0 || pending_.is_kept(scope.call);
    undecided.push_back(scope.call);
  }
  const Weight weight = output.weigh(sample.blocked, sample.stack.root == Stack::Root::Unsampled, ns, looks);
  if (!key || weight.ns == 0) return;
  if (is_wanted) {
    output.add(std::move(*key), weight);
  } else {
    pending_.hold(undecided, output, std::move(*key), weight);
  }
}

void Aggregator::add_lost(uint64_t count, uint64_t ns) {
  for (Output& output : outputs_) {
    output.add_lost(count);
    // With one function there is no doubt whose time it was.
    if (host_.profiled.size() != 1 || host_.profiled[0].info.slower_than_ns != 0 || ns == 0) continue;
    output.add({{{}, Stack::Root::Lost}, &host_.profiled[0], wire::Relation::Inside, false, 0, {}},
               {count, ns});
  }
}

void Aggregator::settle_slow_calls() {
  if (const uint64_t lost = pending_.settle(); lost != 0) add_lost(lost, 0);
}

void Aggregator::set_finest_period(uint64_t ns, std::string reason) {
  circumstances_.finest_period_ns = ns;
  circumstances_.why_coarse = std::move(reason);
}

std::vector<Delta> Aggregator::take_deltas(bool open_calls_age) {
  pending_.keep_open_slow_calls();
  const absl::flat_hash_set<const Function*> changed = totals_.refresh(open_calls_age);
  std::vector<Delta> updates;
  for (size_t index = 0; index < outputs_.size(); ++index) {
    Output& output = outputs_[index];
    if (std::ranges::none_of(output.functions,
                             [&](const Function* each) { return totals_.of(*each).calls != 0; }))
      continue;
    Delta& update = updates.emplace_back(output.take_delta());
    update.output = index;
    update.changed |=
        std::ranges::any_of(output.functions, [&](const Function* each) { return changed.contains(each); });
    if (!update.changed) continue;
    profile::CallsByFunction calls;
    for (const Function* function : output.functions) {
      if (totals_.of(*function).calls != 0) calls.add(totals_.of(*function));
    }
    update.calls = std::move(calls).take();
  }
  return updates;
}

}  // namespace nexus::collector
