#include "probe/scopes/work_sums.h"

#include <new>
#include <utility>

#include "probe/scopes/call_labels.h"
#include "probe/scopes/scopes.h"
#include "probe/scopes/value_tallies.h"

namespace nexus::probe {

NEXUS_THREAD_LOCAL int64_t work_counters[NEXUS_WORK_COUNTERS];
NEXUS_THREAD_LOCAL Lineage lineage;

namespace {

// A counter with this much left never runs out.
constexpr int64_t kStopped = int64_t{1} << 62;

// Tells a reader on another thread that the counters are being set.
class SettingCounters {
 public:
  explicit SettingCounters(WorkCounters& counters) : version_(counters.version) {
    version_.store(version_.load(std::memory_order_relaxed) | 1, std::memory_order_relaxed);
    std::atomic_thread_fence(std::memory_order_release);
  }
  ~SettingCounters() {
    version_.store(version_.load(std::memory_order_relaxed) + 1, std::memory_order_release);
  }
  SettingCounters(const SettingCounters&) = delete;
  SettingCounters& operator=(const SettingCounters&) = delete;

 private:
  std::atomic<uint32_t>& version_;
};

uint64_t work_until(const WorkCounters& counters, const int64_t* left) {
  uint64_t work = counters.granted;
  for (size_t index = 0; index < NEXUS_WORK_COUNTERS; ++index) work -= static_cast<uint64_t>(left[index]);
  return work;
}

// Inline code bills nothing, so from now on the thread's calls take the slow path. A counted library may come at any time.
void leave_fast_path(Thread& thread) {
  for (uint32_t i = 0; i < program.profiled_count; ++i) {
    if (wire::Tally* tally = thread.tallies.find(kFirstFunction + i))
      tally->slow_path_flags.fetch_or(wire::kCountsWork);
  }
  for (Scope* scope = thread.top; scope > thread.scopes; --scope) {
    if (scope->is_open() && (scope->call & Scope::kSlowExit) == 0) take_slow_exit(thread, *scope);
  }
}

// Null if there is no memory.
WorkCounters* counters_of(Thread& thread) {
  WorkCounters*& counters = thread.work.counters;
  if (counters == nullptr) counters = static_cast<WorkCounters*>(sys::map(sizeof(WorkCounters)));
  if (counters == nullptr || counters->live != nullptr) return counters;
  leave_fast_path(thread);
  const SettingCounters setting(*counters);
  counters->granted = 0;
  counters->billed.store(0, std::memory_order_relaxed);
  for (size_t index = 0; index < NEXUS_WORK_COUNTERS; ++index) {
    const uint64_t gap = (new (&counters->points[index]) WorkPoints(lineage, index))->next_gap();
    counters->granted += gap;
    work_counters[index] = std::min<int64_t>(work_counters[index], 0) + static_cast<int64_t>(gap);
  }
  counters->are_running = true;
  counters->live = work_counters;
  return counters;
}

// Calls visit(function, record, labels) for each call that the thread works for. Carried work has its call's labels, and
// the call's record as long as that lasts.
template <class Visit>
void for_each_payer(Thread& thread, Visit visit) {
  for (const Scope* scope = thread.top; scope > thread.scopes; --scope) {
    if (!scope->is_open()) continue;
    wire::CallLabels* record = (scope->call & Scope::kSlowExit) != 0 ? labels_at(scope->labels) : nullptr;
    visit(scope->function, record, record != nullptr ? &record->ids : nullptr, wire::Relation::Inside);
  }
  const CallState& calls = thread.calls;
  for (uint32_t i = 0; i < std::min<uint32_t>(calls.carried.count, NEXUS_CONTEXT_CAPACITY); ++i) {
    wire::CallLabels* record = labels_at(calls.carried_records[i]);
    if (record != nullptr && wire::age_of_call(calls.carried.calls[i], record->start) != 0) record = nullptr;
    visit(calls.carried.functions[i], record,
          record != nullptr ? &record->ids : ids_of(calls.carried_labels[i]), wire::Relation::Carried);
  }
  if (const Function* whole = function_of_all_threads())
    visit(whole->index, nullptr, nullptr, wire::Relation::Other);
}

void add_work_tally(Thread& thread, uint32_t index) {
  const Function* function = program.profiled.find(index);
  if (thread.work.tallies.find(index) != nullptr || function == nullptr ||
      function->published_in != program.generation)
    return;
  wire::Block* block =
      allocate_block(wire::BlockKind::WorkTally, sizeof(wire::WorkTally), thread.slot, index);
  if (block == nullptr) return;
  publish_block(*block);
  thread.work.tallies.set(index, block->payload<wire::WorkTally>());
}

void bill_values(LabelCounts& counts, const wire::LabelIds& ids, uint64_t work) {
  for (uint32_t key = 0; key < wire::kKeys; ++key) move_work(counts, key, wire::kNoValue, ids.of[key], work);
}

// Only the thread itself may add to its tables.
void bill_payers(Thread& thread, uint64_t work) {
  const bool is_own = &thread == current_thread;
  const uint64_t number = ++thread.work.bills;
  for_each_payer(thread, [&](uint32_t function, wire::CallLabels* record, const wire::LabelIds* ids,
                             wire::Relation relation) {
    if (is_own) add_work_tally(thread, function);
    wire::WorkTally* tally = thread.work.tallies.find(function);
    if (tally == nullptr) return;
    // Fibers and coroutines can have several calls of one function open, and a call may run its own carried work.
    const bool is_first = std::exchange(tally->billed_as, number) != number;
    if (is_first) tally->work += work;
    if (!is_first && relation != wire::Relation::Inside) return;
    if (record != nullptr && relation == wire::Relation::Inside) record->work += work;
    if (record != nullptr && relation != wire::Relation::Inside)
      std::atomic_ref(record->carried_work).fetch_add(work, std::memory_order_relaxed);
    LabelCounts* counts = is_own && ids != nullptr ? thread.labels.find(function) : nullptr;
    if (counts != nullptr) bill_values(*counts, *ids, work);
  });
}

// A signal handler on aarch64, or another thread, can make the work seem to have fallen.
void bill_until(Thread& thread, uint64_t work) {
  std::atomic<uint64_t>& billed = thread.work.counters->billed;
  const uint64_t before = billed.load(std::memory_order_relaxed);
  if (work < before) return;
  billed.store(work, std::memory_order_relaxed);
  bill_payers(thread, work - before);
}

// Each call has a record of labels, which also takes its work.
void give_records(Thread& thread) {
  for (Scope* scope = thread.top; scope > thread.scopes; --scope) {
    if (scope->is_open() && (scope->call & Scope::kSlowExit) != 0 && scope->labels == 0 &&
        program.profiled.at(scope->function) != program.whole)
      attach_labels(thread, *scope, take_labels());
  }
}

}  // namespace

const Function* function_of_all_threads() {
  const Function* whole = program.whole;
  return whole != nullptr && whole->info.all_threads != 0 ? whole : nullptr;
}

void stop_work_counters() {
  for (int64_t& counter : work_counters) counter = kStopped;
}

void bill_work(Thread& thread) {
  const WorkCounters* counters = counts_work() && thread.tid != 0 ? counters_of(thread) : nullptr;
  // A child of fork keeps its work until it has a collector.
  if (counters != nullptr && counters->are_running && !thread.calls.inherited)
    bill_until(thread, work_until(*counters, work_counters));
}

void follow_work(Thread& thread) {
  if (!counts_work() || thread.tid == 0) return;
  WorkCounters* counters = counters_of(thread);
  if (counters == nullptr) return stop_work_counters();
  bool has_payer = false;
  const bool can_share = !thread.calls.inherited && process().shared.load() != nullptr;
  if (can_share) give_records(thread);
  for_each_payer(thread, [&](uint32_t function, auto... /*call*/) {
    has_payer = true;
    if (can_share) add_work_tally(thread, function);
  });
  if (has_payer == counters->are_running) return;
  const SettingCounters setting(*counters);
  for (size_t index = 0; index < NEXUS_WORK_COUNTERS; ++index) {
    if (!has_payer) counters->stopped_at[index] = work_counters[index];
    work_counters[index] = has_payer ? counters->stopped_at[index] : kStopped;
  }
  counters->are_running = has_payer;
  // What a signal handler has counted since the last bill belongs to no call.
  if (!has_payer)
    counters->billed.store(work_until(*counters, counters->stopped_at), std::memory_order_relaxed);
}

uint64_t pass_work_points(Thread& thread) {
  WorkCounters* counters = thread.work.counters;
  if (counters == nullptr || !counters->are_running) return 0;
  const SettingCounters setting(*counters);
  uint64_t weight = 0;
  for (size_t index = 0; index < NEXUS_WORK_COUNTERS; ++index) {
    const int64_t before = work_counters[index];
    weight += counters->points[index].pass(work_counters[index]);
    counters->granted += static_cast<uint64_t>(work_counters[index] - before);
  }
  return weight;
}

void bill_work_of_other_threads() {
  for_each_thread([](Thread& thread) {
    const WorkCounters* counters = thread.work.counters;
    if (&thread == current_thread || counters == nullptr) return;
    const uint32_t version = counters->version.load();
    int64_t left[NEXUS_WORK_COUNTERS];
    // The thread may end meanwhile, and take its variables with it.
    if (version % 2 != 0 || counters->live == nullptr || !counters->are_running ||
        sys::copy_memory(left, reinterpret_cast<uint64_t>(counters->live), sizeof left) != sizeof left)
      return;
    const uint64_t work = work_until(*counters, left);
    if (counters->version.load() == version && counters->live != nullptr) bill_until(thread, work);
  });
}

void move_work(LabelCounts& counts, uint32_t key, wire::ValueId from, wire::ValueId to, uint64_t work) {
  if (wire::ValueTally* tally = from != wire::kNoValue ? tally_of_value(counts, key, from) : nullptr)
    tally->work -= work;
  if (wire::ValueTally* tally = to != wire::kNoValue ? tally_of_value(counts, key, to) : nullptr)
    tally->work += work;
}

}  // namespace nexus::probe
