#include "collector/watcher/call_reader.h"

#include <algorithm>
#include <functional>

#include "collector/accounting/arithmetic.h"
#include "wire/scope_list.h"

namespace nexus::collector {
namespace {

uint64_t mix(uint64_t hash, uint64_t word) { return ((hash ^ word) * 0x9e37'79b9'7f4a'7c15) + 1; }

}  // namespace

template <class Visit>
void CallReader::for_each_open_tally(const Slot& slot, Visit visit) const {
  if (slot.number >= wall_by_slot_.size() || !files_want_samples_) return;
  const auto visit_open = [&](const Tallies& tallies) {
    for (const auto& [open_since, function] : tallies) {
      if (const uint64_t start = open_since->load(std::memory_order_relaxed); start != 0)
        visit(*function, start);
    }
  };
  visit_open(wall_by_slot_[slot.number]);
  if (request_counts_waits_) visit_open(cpu_by_slot_[slot.number]);
}

template <class Visit>
void CallReader::for_each_carried(const Slot& slot, Visit visit) const {
  if (slot.shared->carries.load(std::memory_order_acquire) % 2 == 0 || !files_want_samples_) return;
  for (const wire::CarriedCall carried : slot.shared->carried) {
    if (carried.function == 0) break;
    if (const Function* function = host_.functions.find(carried.function))
      visit(*function, carried.call, carried.labels);
  }
}

void CallReader::begin_round() {
  for (; known_tallies_ < host_.blocks.tallies.size(); ++known_tallies_) {
    const Tally& tally = host_.blocks.tallies[known_tallies_];
    const wire::FunctionInfo& info = tally.function->info;
    wall_by_slot_.resize(std::max<size_t>(wall_by_slot_.size(), tally.slot + 1));
    cpu_by_slot_.resize(wall_by_slot_.size());
    (info.wall != 0 ? wall_by_slot_ : cpu_by_slot_)[tally.slot].push_back(
        {&tally.shared->open_since, tally.function});
    if (info.wall != 0 && info.all_threads != 0) for_all_threads_.push_back(known_tallies_);
  }
  const wire::Header& header = host_.memory.header();
  const uint64_t now_ns = base::now_ns();
  files_want_samples_ = header.paused.load() == 0 && now_ns >= header.window_start_ns.load() &&
                        now_ns < header.window_end_ns.load();
  request_counts_waits_ = host_.memory.listens() && header.demand.look_period_ns.load() != 0;

  open_for_all_.clear();
  wanting_all_.clear();
  hash_for_all_ = request_counts_waits_ ? mix(0, header.demand.wall_call.load()) : 0;
  for (const size_t place :
       std::span(for_all_threads_).first(files_want_samples_ ? for_all_threads_.size() : 0)) {
    const Tally& tally = host_.blocks.tallies[place];
    const bool is_open = tally.shared->has_open_call();
    if (is_open) open_for_all_.push_back(tally.function);
    if (is_open || keeps_other_threads(tally.function->info)) wanting_all_.push_back(tally.function);
  }
  for (std::vector<const Function*>* functions : {&open_for_all_, &wanting_all_}) {
    std::ranges::sort(*functions, {}, &Function::index);
    functions->erase(std::ranges::unique(*functions).begin(), functions->end());
  }
  for (const Function* function : open_for_all_) hash_for_all_ = mix(hash_for_all_, function->index);
}

CallReader::Summary CallReader::summarise(const Slot* slot) const {
  Summary summary{wants_every_thread(), records_every_thread(), hash_for_all_};
  if (slot == nullptr) return summary;
  const auto add = [&](const Function& function, uint64_t call, wire::LabelSetId /*labels*/ = 0) {
    summary.is_wanted |= function.info.wall != 0;
    summary.is_recorded |= function.info.wall != 0;
    summary.hash = mix(summary.hash, call ^ function.index);
  };
  for_each_open_tally(*slot, add);
  for_each_carried(*slot, add);
  return summary;
}

std::vector<nexus_scope> CallReader::read_own_calls(const Slot* slot) const {
  std::vector<nexus_scope> calls;
  if (slot == nullptr) return calls;
  const uint64_t first = slot->shared->scopes + sizeof(nexus_scope);
  uint64_t top = 0;
  if (memory_.read_all(slot->shared->inline_state + offsetof(nexus_thread, top), std::span(&top, 1))) {
    calls.resize(
        std::min<uint64_t>(above(top + sizeof(nexus_scope), first) / sizeof(nexus_scope), wire::kMaxScopes));
    if (!memory_.read_all(first, std::span(calls))) calls.clear();
    std::erase_if(calls, [](const nexus_scope& scope) { return scope.call <= wire::kClosedScope; });
    std::ranges::reverse(calls);
    return calls;
  }
  // The memory of a program that is not dumpable is hidden. Its tallies still show the oldest call of each function.
  for_each_open_tally(*slot, [&](const Function& function, uint64_t start) {
    calls.push_back({0, 0, 0, start, 0, function.index, 0});
  });
  std::ranges::sort(calls, std::greater{}, &nexus_scope::start);
  return calls;
}

wire::LabelIds CallReader::labels_of(const Slot* slot, const nexus_scope& call) const {
  const LabelBlocks& labels = host_.blocks.labels;
  std::optional<wire::CallLabels> found;
  if ((call.call & wire::kSlowExit) != 0) {
    found = labels.of_call(call.labels, call.reserved);
  } else if (slot != nullptr) {
    found = labels.of_latest_call(slot->number, call.state, call.start);
  }
  return found ? found->ids : wire::LabelIds{};
}

std::vector<wire::RecordScope> CallReader::list(const Slot* slot, const std::vector<nexus_scope>& own,
                                                uint64_t now, std::vector<wire::LabelIds>& labels) const {
  // Until the list is complete, a scope's `labels` counts these from 1.
  std::vector<wire::LabelIds> found;
  const auto number_of = [&](const wire::LabelIds& ids) -> uint64_t {
    if (ids == wire::LabelIds{}) return 0;
    found.push_back(ids);
    return found.size();
  };
  const wire::Demand& demand = host_.memory.header().demand;
  std::array<wire::RecordScope, wire::kMaxRecordScopes>
      scopes;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  wire::ScopeList list(scopes.data(), demand.wants_every_scope.load() != 0,
                       [this](uint32_t index) { return &host_.functions.find(index)->info; });
  for (const nexus_scope& call : std::span(own).first(files_want_samples_ ? own.size() : 0)) {
    const Function* function = host_.functions.find(call.state);
    if (function == nullptr) continue;
    const uint64_t slower_than_ns = function->info.slower_than_ns;
    const bool is_slow = slower_than_ns != 0 && host_.clock.to_ns(above(now, call.start)) >= slower_than_ns;
    list.add(function->info, wire::own_scope(call, function->info, slot != nullptr ? slot->number : 0,
                                             is_slow, number_of(labels_of(slot, call))));
  }
  if (slot != nullptr) {
    for_each_carried(*slot, [&](const Function& function, uint64_t call, wire::LabelSetId set) {
      const auto has_made_it = [&](const nexus_scope& open) {
        return open.state == function.index &&
               wire::own_scope(open, function.info, slot->number, false).call == call;
      };
      if (std::ranges::none_of(own, has_made_it))
        list.add(function.info, {function.index, wire::Relation::Carried, 0, call, 0, 0, 0,
                                 number_of(host_.blocks.labels.of_set(set))});
    });
  }
  for (const Function* function : wanting_all_)
    list.add(function->info, {function->index, wire::Relation::Other, 0, 0, 0, 0, 0, 0});
  const size_t count =
      host_.memory.listens() ? wire::add_request_scopes(demand, scopes.data(), list.count()) : list.count();
  for (const wire::RecordScope& scope : std::span(scopes).first(count)) {
    if (scope.labels != 0) labels.push_back(found[scope.labels - 1]);
  }
  return {scopes.begin(), scopes.begin() + static_cast<ptrdiff_t>(count)};
}

}  // namespace nexus::collector
