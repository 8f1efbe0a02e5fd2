#include "collector/recording/selection.h"

#include <span>

#include "options/glob.h"
#include "profile/holders.h"
#include "profile/label_names.h"
#include "profile/outer_labels.h"
#include "profile/slow_calls.h"
#include "wire/coroutine.h"

namespace nexus::collector {
namespace {

constexpr const char* kRelationNames[] = {"inside", "carried", "other"};

profile::Label text_label(const char* key, std::string text) {
  return {key, std::move(text), std::nullopt, {}};
}
profile::Label number_label(std::string_view key, uint64_t number) {
  return {std::string(key), {}, static_cast<int64_t>(number), {}};
}

using WantedCall = std::pair<Scope, const Function*>;

// The innermost call comes first. A function that is open twice, as in the work that it carries, counts once.
void add_labels_of_wanted_calls(std::span<const WantedCall> calls, Labels& labels) {
  for (auto call = calls.begin(); call != calls.end(); ++call) {
    const auto& [scope, function] = *call;
    if (scope.labels == nullptr ||
        std::ranges::find(calls.begin(), call, function, &WantedCall::second) != call)
      continue;
    for (profile::Label label : *scope.labels) {
      if (find_label(labels, label.key) != nullptr)
        label.key =
            profile::outer_key(label.key, profile::kFunctionIndexMark + std::to_string(function->index));
      labels.push_back(std::move(label));
    }
  }
}

// The other calls that the thread works for, such as those of another file, fill in the keys that are missing.
void add_missing_labels(const Scopes& scopes, Labels& labels) {
  for (const Scope& scope : scopes) {
    if (scope.labels == nullptr) continue;
    for (const profile::Label& label : *scope.labels) {
      if (find_label(labels, label.key) == nullptr) labels.push_back(label);
    }
  }
}

// The stack in the order of awaiting, from the outermost call of `function` on. Whatever has resumed the coroutine is left out.
SharedStack awaited_stack(const Stack& stack, uint32_t function) {
  Stack awaited{{stack.frames.begin(), stack.frames.begin() + stack.coroutine_frames},
                Stack::Root::None,
                stack.is_stopped};
  const auto end =
      std::ranges::find(stack.awaiters.rbegin(), stack.awaiters.rend(), function, &Awaiter::function).base();
  const bool is_cut = end == stack.awaiters.begin() && stack.awaiters.size() >= wire::kMostAwaiters;
  for (const Awaiter& awaiter : std::span(stack.awaiters.begin(), is_cut ? stack.awaiters.end() : end))
    awaited.frames.push_back(awaiter.frame);
  if (is_cut) awaited.root = Stack::Root::Truncated;
  return SharedStack(std::make_shared<const Stack>(std::move(awaited)));
}

}  // namespace

void Selection::admit(const Function& function) {
  // The scope around a whole program has no file, and is no function of the user's.
  if (is_of_process() &&
      (function.file.empty() || !(glob_.empty() || options::glob_matches(glob_, function.name))))
    return;
  functions_.push_back(&function);
  indices_.insert(function.index);
  if (is_of_process()) return;
  options_.hz = std::max(options_.hz, function.info.hz);
  options_.wall |= function.info.wall;
  options_.omits_times |= function.info.omits_times;
  options_.locks |= function.info.locks;
  options_.waits |= function.info.waits;
  options_.memory |= function.info.memory;
}

std::vector<ValueType> Selection::types() const {
  std::vector<ValueType> types;
  if (kind_ == Kind::Functions || kind_ == Kind::Time) types = {kSampleCount, kTime};
  if (types.empty() || options_.memory != 0)
    types.insert(types.end(), {kAllocatedObjects, kAllocatedBytes, kObjectsInUse, kBytesInUse});
  // The peaks of several processes would not add up.
  if (kind_ == Kind::Functions && options_.memory != 0) types.push_back(kPeakBytes);
  return types;
}

// Whether the sample is of the kind that is wanted of all threads.
bool Selection::covers(const Sample& sample, const Functions& all) const {
  const Scopes& scopes = sample.context.scopes;
  if (sample.activity == Activity::Counting ||
      (sample.activity == Activity::Allocating) == (kind_ == Kind::Time))
    return false;
  if (kind_ != Kind::Time)
    return options_.memory != 0 || std::ranges::any_of(scopes, [&](const Scope& scope) {
             return all.find(scope.function)->info.memory != 0;
           });
  // Accounting has followed every thread only while the records had the scope of a request.
  const bool runs = sample.activity == Activity::Running;
  return (runs || options_.wall != 0) &&
         std::ranges::count(scopes, runs ? wire::kRequestScope : wire::kWallRequestScope, &Scope::function) !=
             0;
}

bool Selection::follows(const Scope& scope, const Function& function, Activity activity) const {
  if (!indices_.contains(scope.function)) return false;
  if (is_of_process()) return scope.relation != wire::Relation::Other;
  // Which calls are open on other threads is a matter of timing. Only the scope around a whole program always is.
  if (activity == Activity::Counting) return scope.relation != wire::Relation::Other || function.file.empty();
  return activity == Activity::Running ||
         (activity == Activity::Allocating ? function.info.memory : function.info.wall) != 0;
}

void Selection::add_labels_of_thread(const Sample& sample, Labels& labels) const {
  const Context& context = sample.context;
  if (!context.thread.empty()) labels.push_back(text_label("thread", context.thread));
  // Scrapers pair the samples of two answers about memory, while threads come and go.
  if (context.tid != 0 && (kind_ == Kind::Functions || kind_ == Kind::Time))
    labels.push_back(number_label("tid", context.tid));
  const bool runs = sample.activity == Activity::Running || sample.activity == Activity::Allocating ||
                    sample.activity == Activity::Counting;
  // A snapshot adds "running", since a function with clock=wall may join a file late.
  if (!runs) labels.push_back(text_label("state", "blocked"));
  if (options_.waits != 0 && sample.activity == Activity::Asleep && context.stack != nullptr &&
      !context.stack->target.empty())
    labels.push_back({std::string(profile::kTargetLabel), context.stack->target, std::nullopt, {}});
  labels.insert(labels.end(), context.labels.begin(), context.labels.end());
}

RowKey Selection::key_without_labels(const Sample& sample) const {
  RowKey key{stack_of(sample), {}, sample.activity, nullptr, {}};
  if (sample.contention != nullptr && options_.locks != 0) key.contention = *sample.contention;
  key.contention.last_wait = {};
  key.labels.reserve(6);
  return key;
}

std::optional<RowKey> Selection::choose_as_other(const Sample& sample, const Functions& all) const {
  if (is_of_process() || sample.activity == Activity::Suspended || sample.activity == Activity::Counting)
    return std::nullopt;
  for (const Scope& scope : sample.context.scopes) {
    const Function& function = *all.find(scope.function);
    if (!keeps_other_threads(function.info) || !follows(scope, function, sample.activity)) continue;
    RowKey key = key_without_labels(sample);
    key.labels.push_back(number_label("function", function.index));
    key.labels.push_back(text_label("scope", kRelationNames[static_cast<size_t>(wire::Relation::Other)]));
    add_labels_of_thread(sample, key.labels);
    return key;
  }
  return std::nullopt;
}

std::optional<Selection::Choice> Selection::choose(const Sample& sample, const Functions& all) const {
  if (is_of_process() && !covers(sample, all)) return std::nullopt;
  absl::InlinedVector<WantedCall, 4> calls;
  for (const Scope& scope : sample.context.scopes) {
    const Function* function = all.find(scope.function);
    if (follows(scope, *function, sample.activity) &&
        (scope.relation != wire::Relation::Other || function->info.slower_than_ns == 0))
      calls.emplace_back(scope, function);
  }
  if (calls.empty() && !(is_of_process() && glob_.empty())) return std::nullopt;

  Choice choice{key_without_labels(sample), {}};
  RowKey& key = choice.key;
  if (key.stack->coroutine_frames != 0 && !(is_of_process() && glob_.empty())) {
    const auto outermost = std::ranges::find(calls.rbegin(), calls.rend(), wire::Relation::Inside,
                                             [](const WantedCall& call) { return call.first.relation; });
    if (outermost != calls.rend() && outermost->second->info.coroutine != 0)
      key.stack = awaited_stack(*key.stack, outermost->second->index);
  }
  // The innermost call labels the sample, but carried work stays so in the functions that it calls.
  const bool is_carried = std::ranges::any_of(
      calls, [](const auto& call) { return call.first.relation == wire::Relation::Carried; });
  for (const auto& [scope, function] : calls) {
    const wire::Relation relation = is_carried ? wire::Relation::Carried : scope.relation;
    if (key.labels.empty() && relation == wire::Relation::Inside) key.inside = function;
    key.labels.push_back(number_label("function", function->index));
    key.labels.push_back(text_label("scope", kRelationNames[static_cast<size_t>(relation)]));
    if (kind_ != Kind::MemoryByCalls) break;
  }
  add_labels_of_thread(sample, key.labels);
  add_labels_of_wanted_calls(calls, key.labels);
  add_missing_labels(sample.context.scopes, key.labels);
  if (is_of_process()) return choice;

  const auto filters = [](const auto& call) { return call.second->info.slower_than_ns != 0; };
  if (filters(calls[0])) key.labels.push_back(number_label(profile::kCallLabel, calls[0].first.call));
  if (std::ranges::all_of(calls, filters)) {
    for (const auto& [scope, function] : calls) choice.awaited.push_back(scope.id());
  }
  return choice;
}

}  // namespace nexus::collector
