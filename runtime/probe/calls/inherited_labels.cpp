#include "probe/calls/inherited_labels.h"

#include <algorithm>
#include <span>
#include <utility>

#include "probe/calls/label_keys.h"
#include "probe/calls/labels.h"
#include "probe/calls/scope_edits.h"
#include "probe/core/lock.h"
#include "probe/scopes/call_labels.h"

namespace nexus::probe {
namespace {

struct SavedCall {
  uint64_t call;
  const FunctionKeys* keys;  // the parent's, whose names the child can still read
  uint32_t given;            // a bit for each key
  wire::LabelValue values[wire::kKeys];
};

NEXUS_THREAD_LOCAL SavedCall* saved_calls = nullptr;
NEXUS_THREAD_LOCAL size_t saved_call_count = 0;

void unmap_saved_calls() {
  if (saved_calls != nullptr) sys::call(SYS_munmap, saved_calls, saved_call_count * sizeof(SavedCall));
  saved_calls = nullptr;
  saved_call_count = 0;
}

// Null unless the call is open, and has a label or a size.
wire::CallLabels* labels_to_save(const Thread& thread, const Scope& scope) {
  if (!scope.is_open() || thread.labels.find(scope.function) == nullptr) return nullptr;
  wire::CallLabels* labels = labels_at(labels_of(thread, scope));
  return labels != nullptr && labels->ids != wire::LabelIds{} ? labels : nullptr;
}

void save_values(wire::CallLabels& labels, SavedCall& saved) {
  for (uint32_t key = 0; key < saved.keys->count.load(std::memory_order_acquire); ++key) {
    const wire::ValueId id = labels.ids.of[key];
    const LabelKey& known = *saved.keys->keys[key];
    const wire::OwnValues* own =
        id == wire::kOtherValue && labels.own_values != 0 ? own_values_of(labels) : nullptr;
    // The program may have overwritten the id.
    const bool is_known = id >= wire::kFirstValue && id < __atomic_load_n(&known.next_id, __ATOMIC_RELAXED);
    if (own == nullptr && !is_known) continue;
    copy_value(is_known ? known.value(id) : own->of[key], saved.values[key]);
    saved.given |= 1U << key;
  }
  if (labels.ids.of[wire::kSizeKey] == wire::kNoValue) return;
  Number{static_cast<int64_t>(labels.size)}.store(saved.values[wire::kSizeKey]);
  saved.given |= 1U << wire::kSizeKey;
}

void restore_values(Thread& thread, Scope& scope, const SavedCall& saved) {
  const Function& function = *program.profiled.at(scope.function);
  LabelCounts* counts =
      thread.tallies.find(scope.function) != nullptr ? set_up_counts(thread, function) : nullptr;
  for (uint32_t keys = counts != nullptr ? saved.given : 0; keys != 0; keys &= keys - 1) {
    const auto key = static_cast<uint32_t>(std::countr_zero(keys));
    // The keys of nexus::label have other numbers here.
    const uint32_t own_key =
        key != wire::kSizeKey ? find_or_add_key(function, Text(saved.keys->keys[key]->name)) : key;
    if (key == wire::kSizeKey || own_key != wire::kSizeKey)
      put_value(thread, scope, *counts, own_key, saved.values[key]);
  }
}

}  // namespace

void save_labels_for_child() {
  const Thread& thread = *current_thread;
  // A child that has not taken its calls over passes on what it has got.
  if (thread.calls.inherited || thread.top == thread.scopes) return;
  const std::span<const Scope> scopes(thread.scopes + 1, thread.top + 1);
  const auto has_labels = [&](const Scope& scope) { return labels_to_save(thread, scope) != nullptr; };
  const auto count = static_cast<size_t>(std::ranges::count_if(scopes, has_labels));
  if (count == 0) return;
  const SettingUp setting_up;
  unmap_saved_calls();
  saved_calls = static_cast<SavedCall*>(sys::map(count * sizeof(SavedCall)));
  saved_call_count = saved_calls != nullptr ? count : 0;
  for (size_t index = 0; const Scope& scope : scopes) {
    wire::CallLabels* labels = labels_to_save(thread, scope);
    if (labels == nullptr || index == saved_call_count) continue;
    SavedCall& saved = saved_calls[index++];
    saved.call = scope.call & ~Scope::kSlowExit;
    saved.keys = thread.labels.at(scope.function)->function_keys;
    save_values(*labels, saved);
  }
}

void drop_labels_for_child() {
  if (saved_calls == nullptr || is_setting_up || current_thread->calls.inherited) return;
  const SettingUp setting_up;
  unmap_saved_calls();
}

void restore_inherited_labels(Thread& thread) {
  for (const SavedCall& saved : std::span(saved_calls, saved_call_count)) {
    if (Scope* scope = saved.given != 0 ? find_scope(thread, saved.call) : nullptr)
      restore_values(thread, *scope, saved);
  }
  unmap_saved_calls();
}

}  // namespace nexus::probe
