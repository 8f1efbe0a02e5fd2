#include "probe/scopes/call_labels.h"

#include <utility>

#include "probe/core/shared_memory.h"

namespace nexus::probe {

NEXUS_PER_PROCESS PerProcess<std::atomic<uint64_t>> label_sets_offset;

namespace {

// The first free record, below a count of the changes, which keeps a thread from taking a stale successor.
NEXUS_PER_PROCESS PerProcess<std::atomic<uint64_t>> free_labels;

uint64_t with_first(uint64_t list, wire::LabelsHandle first) { return (((list >> 32) + 1) << 32) | first; }

wire::LabelsHandle allocate_record(size_t size) {
  const wire::Block* block = allocate_block(wire::BlockKind::Scratch, size, 0);
  // A block holds its own offset until it is published, which this one never is.
  return block != nullptr
             ? static_cast<wire::LabelsHandle>((block->previous + sizeof *block) / wire::kHandleUnit)
             : 0;
}

template <class Record>
Record* record_at(wire::LabelsHandle handle) {
  return handle != 0
             ? reinterpret_cast<Record*>(shared_memory->find(handle * wire::kHandleUnit, sizeof(Record)))
             : nullptr;
}

// Null unless the function's open call began on the fast path and has labels.
LabelCounts* counts_of_labelled_call(const Thread& thread, const Scope& scope) {
  LabelCounts* counts = thread.labels.find(scope.function);
  const bool is_labelled = counts != nullptr && counts->sole->ordinal == counts->tally->calls &&
                           counts->sole->start == scope.start;
  return is_labelled ? counts : nullptr;
}

wire::LabelsHandle copy_of(const wire::CallLabels& from) {
  const wire::LabelsHandle handle = take_labels();
  wire::CallLabels* to = labels_at(handle);
  if (to == nullptr) return 0;
  to->ids = from.ids;
  to->start = from.start;
  to->ordinal = from.ordinal;
  to->size = from.size;
  for (uint32_t key = 0; key < base::kMostLabelKeys; ++key) {
    if (from.ids.of[key] != wire::kOtherValue) continue;
    const auto* values = record_at<wire::OwnValues>(from.own_values);
    wire::OwnValues* copies = values != nullptr ? own_values_of(*to) : nullptr;
    if (copies != nullptr) copy_value(values->of[key], copies->of[key]);
  }
  return handle;
}

}  // namespace

wire::CallLabels* labels_at(wire::LabelsHandle handle) { return record_at<wire::CallLabels>(handle); }

const wire::LabelIds* ids_of(wire::LabelSetId set) {
  const uint64_t offset = label_sets_offset->load() + (set * sizeof(wire::LabelIds));
  return set != 0
             ? reinterpret_cast<const wire::LabelIds*>(shared_memory->find(offset, sizeof(wire::LabelIds)))
             : nullptr;
}

wire::LabelsHandle take_labels() {
  uint64_t list = free_labels->load(std::memory_order_acquire);
  while (wire::CallLabels* first = labels_at(static_cast<wire::LabelsHandle>(list))) {
    if (!free_labels->compare_exchange_weak(
            list, with_first(list, __atomic_load_n(&first->next_free, __ATOMIC_RELAXED))))
      continue;
    first->ids = {};
    first->work = first->carried_work = 0;
    return static_cast<wire::LabelsHandle>(list);
  }
  return allocate_record(sizeof(wire::CallLabels));
}

void release_labels(wire::LabelsHandle handle) {
  wire::CallLabels* labels = labels_at(handle);
  if (labels == nullptr) return;
  labels->start = 0;
  uint64_t list = free_labels->load(std::memory_order_relaxed);
  do {
    __atomic_store_n(&labels->next_free, static_cast<wire::LabelsHandle>(list), __ATOMIC_RELAXED);
  } while (!free_labels->compare_exchange_weak(list, with_first(list, handle)));
}

wire::OwnValues* own_values_of(wire::CallLabels& labels) {
  if (labels.own_values == 0) labels.own_values = allocate_record(sizeof(wire::OwnValues));
  return record_at<wire::OwnValues>(labels.own_values);
}

void copy_value(const wire::LabelValue& from, wire::LabelValue& to) {
  using Word [[gnu::may_alias]] = uint64_t;
  const size_t bytes =
      from.size == wire::LabelValue::kIsNumber ? 8 : std::min(from.size, base::kLongestLabel);
  to.size = from.size;
  for (size_t word = 0; word * 8 < bytes; ++word)
    reinterpret_cast<Word*>(to.text)[word] = reinterpret_cast<const Word*>(from.text)[word];
}

wire::LabelsHandle labels_of(const Thread& thread, const Scope& scope) {
  if ((scope.call & Scope::kSlowExit) != 0) return scope.labels;
  const LabelCounts* counts = counts_of_labelled_call(thread, scope);
  return counts != nullptr ? counts->sole_handle : 0;
}

void attach_labels(Thread& thread, Scope& scope, wire::LabelsHandle handle) {
  wire::CallLabels* labels = labels_at(handle);
  if (labels == nullptr) return;
  const LabelCounts* counts = thread.labels.find(scope.function);
  labels->start = scope.id;
  labels->ordinal = counts != nullptr ? counts->tally->calls : 0;
  __atomic_store_n(&scope.labels, handle, __ATOMIC_RELEASE);
  if (counts != nullptr) counts->shared->latest.store(handle, std::memory_order_release);
}

wire::LabelsHandle detach_labels(Thread& thread, Scope& scope) {
  if ((scope.call & Scope::kSlowExit) != 0) return std::exchange(scope.labels, 0);
  LabelCounts* counts = counts_of_labelled_call(thread, scope);
  if (counts == nullptr) return 0;
  // Its duration will not go to Tally::recent.
  const size_t place = std::min(counts->tally->recent_count, wire::kRecentCalls);
  for (uint32_t keys = counts->used_keys; keys != 0; keys &= keys - 1)
    counts->shared->recent[std::countr_zero(keys)][place] = wire::kNoValue;
  const wire::LabelsHandle handle = copy_of(*counts->sole);
  counts->sole->ordinal = 0;
  return handle;
}

}  // namespace nexus::probe
