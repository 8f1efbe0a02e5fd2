// The entry points that give a call its labels and its size.
#include "probe/calls/labels.h"

#include <nexus/abi.h>

#include <cstring>

#include "base/text.h"
#include "probe/calls/label_keys.h"
#include "probe/calls/sampling.h"
#include "probe/core/lock.h"
#include "probe/scopes/call_labels.h"
#include "probe/scopes/value_tallies.h"
#include "probe/scopes/work_sums.h"

namespace nexus::probe {
namespace {

static_assert(base::kMostLabelKeys == NEXUS_LABEL_KEYS && base::kLongestLabel == NEXUS_LONGEST_LABEL);

struct Size {
  uint64_t value;

  [[nodiscard]] wire::ValueId id() const { return static_cast<wire::ValueId>(base::size_class(value) + 1); }
  void store(wire::LabelValue& to) const { Number{static_cast<int64_t>(value)}.store(to); }
};

// Null unless the call is the thread's innermost, began on the fast path, and is of a function that has had labels here.
[[gnu::always_inline]] inline LabelCounts* counts_of_sole_call(const Thread& thread, const nexus_call* call) {
  const Scope* scope = thread.top;
  if (scope == nullptr) [[unlikely]]
    return nullptr;
  const bool is_sole = call != nullptr ? scope->call == reinterpret_cast<uint64_t>(call)
                                       : scope->call != 0 && (scope->call & Scope::kSlowExit) == 0;
  return is_sole ? thread.labels.find(scope->function) : nullptr;
}

// The record is renewed by a call's first label. Until its ordinal is set, samples take it for an earlier call's.
[[gnu::always_inline]] inline wire::CallLabels& sole_labels(LabelCounts& counts, const Scope& scope) {
  wire::CallLabels& labels = *counts.sole;
  if (const uint64_t ordinal = counts.tally->calls; labels.ordinal != ordinal) {
    labels.ids = {};
    labels.start = scope.start;
    __atomic_store_n(&labels.ordinal, ordinal, __ATOMIC_RELEASE);
    counts.shared->latest.store(counts.sole_handle, std::memory_order_release);
  }
  return labels;
}

[[gnu::noinline]] void count_untimed(LabelCounts& counts, uint32_t key, wire::ValueId before,
                                     wire::ValueId id) {
  if (wire::ValueTally* earlier = before != wire::kNoValue ? tally_of_value(counts, key, before) : nullptr)
    --earlier->calls;
  if (wire::ValueTally* tally = tally_of_value(counts, key, id)) ++tally->calls;
}

[[gnu::always_inline]] inline void set_id(LabelCounts& counts, wire::CallLabels& labels, bool is_sole,
                                          uint32_t key, wire::ValueId id) {
  const wire::ValueId before = labels.ids.of[key];
  labels.ids.of[key] = id;
  if (!is_sole && counts_work()) move_work(counts, key, before, id, labels.work + labels.carried_work);
  if (counts.tally->timed == 0) [[unlikely]]
    return count_untimed(counts, key, before, id);
  // Inline code will put the call's duration at this place of Tally::recent.
  if (is_sole) counts.shared->recent[key][counts.tally->recent_count % 64] = id;
}

void set_size(LabelCounts& counts, wire::CallLabels& labels, Size size) {
  labels.size = size.value;
  if (wire::ValueTally* tally = tally_of_value(counts, wire::kSizeKey, size.id())) tally->size = size.value;
}

// The scope around a whole program, which has no file, is no call of the user's.
Scope* find_open_scope(Thread& thread, const nexus_call* call) {
  for (Scope* scope = thread.top; scope > thread.scopes; --scope) {
    if (scope->is_open() &&
        (call == nullptr || (scope->call & ~Scope::kSlowExit) == reinterpret_cast<uint64_t>(call)))
      return program.profiled.at(scope->function)->file.empty() ? nullptr : scope;
  }
  return nullptr;
}

LabelCounts* counts_for(Thread& thread, const Scope* scope) {
  if (scope == nullptr || is_setting_up) return nullptr;
  if (thread.calls.inherited) {
    const SettingUp setting_up;
    take_over_inherited(thread);
  }
  return thread.tallies.find(scope->function) != nullptr
             ? prepare_counts(thread, *program.profiled.at(scope->function))
             : nullptr;
}

wire::CallLabels* own_labels(Thread& thread, Scope& scope) {
  attach_labels(thread, scope, scope.labels != 0 ? scope.labels : take_labels());
  return labels_at(scope.labels);
}

// Returns false if `call` is not a traced call that is about to begin.
template <class Value>
bool put_traced(TraceState& trace, const nexus_call* call, uint32_t key, const Value& value) {
  if (call == nullptr || trace.expected_call != call) return false;
  value.store(trace.expected->values[key]);
  trace.expected->given |= 1U << key;
  return true;
}

template <class Value>
[[gnu::always_inline]] inline void put_to_scope(Thread& thread, Scope& scope, LabelCounts& counts,
                                                uint32_t key, Value value) {
  const bool is_sole = (scope.call & Scope::kSlowExit) == 0;
  wire::CallLabels* labels = is_sole ? &sole_labels(counts, scope) : own_labels(thread, scope);
  if (labels == nullptr) return;
  wire::ValueId id = wire::kNoValue;
  if constexpr (std::is_same_v<Value, Size>) {
    id = value.id();
    set_size(counts, *labels, value);
  } else {
    id = find_or_add_value(*program.profiled.at(scope.function), key, value);
    wire::OwnValues* own = id == wire::kOtherValue ? own_values_of(*labels) : nullptr;
    if (own != nullptr) value.store(own->of[key]);
    if (own != nullptr && is_sole) counts.sole_values = own;
    counts.keys[key] = counts.function_keys->keys[key];
  }
  counts.used_keys |= 1U << key;
  set_id(counts, *labels, is_sole, key, id);
}

template <class Value>
[[gnu::noinline]] void put_slowly(const nexus_call* call, uint32_t key, Value value) {
  constexpr bool kIsSize = std::is_same_v<Value, Size>;
  Thread& thread = *current_thread;
  if ((!kIsSize && key >= wire::kSizeKey) || put_traced(thread.trace, call, key, value)) return;
  Scope* scope = find_open_scope(thread, call);
  LabelCounts* counts = counts_for(thread, scope);
  if (counts == nullptr || (!kIsSize && key >= counts->function_keys->count.load(std::memory_order_acquire)))
    return;
  put_to_scope(thread, *scope, *counts, key, value);
}

// The second reading of the counter waits for every load here, so the common case has the shortest chain of them.
[[gnu::always_inline]] inline bool put_known_number(const nexus_call* call, uint32_t key, int64_t value) {
  const Thread& thread = *current_thread;
  LabelCounts* const counts = thread.latest_labels;
  if (counts == nullptr) [[unlikely]]
    return false;
  const Scope& scope = *thread.top;
  const KnownNumber& known = counts->place_for(key, value);
  const bool is_sole = scope.call == reinterpret_cast<uint64_t>(call) ||
                       (call == nullptr && (scope.call & Scope::kSlowExit) == 0);
  if (!is_sole || scope.call == 0 || scope.function != counts->function || known.value != value ||
      known.key_plus_one != key + 1) [[unlikely]]
    return false;
  const wire::ValueId id = known.id;
  wire::CallLabels& labels = sole_labels(*counts, scope);
  if (key == wire::kSizeKey) labels.size = static_cast<uint64_t>(value);
  labels.ids.of[key] = id;
  counts->shared->recent[key][counts->tally->recent_count % 64] = id;
  return true;
}

void remember_number(Thread& thread, LabelCounts& counts, uint32_t key, int64_t value, wire::ValueId id) {
  if (counts.tally->timed == 0) return;
  counts.place_for(key, value) = {value, key + 1, id};
  thread.latest_labels = &counts;
}

template <class Value>
[[gnu::always_inline]] inline void put(const nexus_call* call, uint32_t key, Value value) {
  Thread& thread = *current_thread;
  LabelCounts* counts = counts_of_sole_call(thread, call);
  LabelKey* values = counts != nullptr && key < wire::kSizeKey ? counts->keys[key] : nullptr;
  if (values == nullptr) [[unlikely]]
    return put_slowly(call, key, value);
  // This is read first, since the last value to be added may be this one.
  const bool was_full = is_full(*values);
  wire::ValueId id = wire::kNoValue;
  find_slot(*values, value, id);
  if (id == wire::kNoValue) [[unlikely]] {
    if (!was_full || counts->sole_values == nullptr || !value.counts_to_limit())
      return put_slowly(call, key, value);
    id = wire::kOtherValue;
    value.store(counts->sole_values->of[key]);
  } else if constexpr (std::is_same_v<Value, Number>) {
    remember_number(thread, *counts, key, value.value, id);
  }
  set_id(*counts, sole_labels(*counts, *thread.top), true, key, id);
}

[[gnu::noinline]] void put_any_number(const nexus_call* call, uint32_t key, int64_t value) {
  put(call, key, Number{value});
}

[[gnu::noinline]] void put_any_size(const nexus_call* call, Size size) {
  Thread& thread = *current_thread;
  LabelCounts* counts = counts_of_sole_call(thread, call);
  if (counts == nullptr || (counts->used_keys & (1U << wire::kSizeKey)) == 0) [[unlikely]]
    return put_slowly(call, wire::kSizeKey, size);
  wire::CallLabels& labels = sole_labels(*counts, *thread.top);
  set_size(*counts, labels, size);
  set_id(*counts, labels, true, wire::kSizeKey, size.id());
  remember_number(thread, *counts, wire::kSizeKey, static_cast<int64_t>(size.value), size.id());
}

}  // namespace

void put_value(Thread& thread, Scope& scope, LabelCounts& counts, uint32_t key,
               const wire::LabelValue& value) {
  if (key == wire::kSizeKey)
    return put_to_scope(thread, scope, counts, key, Size{static_cast<uint64_t>(value.number)});
  if (value.size == wire::LabelValue::kIsNumber)
    return put_to_scope(thread, scope, counts, key, Number{value.number});
  put_to_scope(thread, scope, counts, key, Text(value.text, std::min(value.size, base::kLongestLabel)));
}

}  // namespace nexus::probe

using namespace nexus::probe;

NEXUS_API void nexus_put_int(nexus_call* call, unsigned key, int64_t value) {
  if (key < nexus::wire::kSizeKey && !put_known_number(call, key, value)) put_any_number(call, key, value);
}

NEXUS_API void nexus_put_text(nexus_call* call, unsigned key, const char* text, size_t size) {
  put(call, key, Text(text, size));
}

// A profile's numbers are signed, so a larger one is its digits.
[[gnu::noinline]] static void put_digits(nexus_call* call, unsigned key, uint64_t value) {
  nexus::base::Text<24> digits;
  digits << value;
  put_slowly(call, key, Text(digits.view()));
}

NEXUS_API void nexus_put_uint(nexus_call* call, unsigned key, uint64_t value) {
  if (value > INT64_MAX) [[unlikely]]
    return put_digits(call, key, value);
  const auto number = static_cast<int64_t>(value);
  if (key < nexus::wire::kSizeKey && !put_known_number(call, key, number)) put_any_number(call, key, number);
}

NEXUS_API void nexus_put_string(nexus_call* call, unsigned key, const char* text, size_t most) {
  if (key >= nexus::wire::kSizeKey) return;
  put(call, key,
      text != nullptr ? Text(text, strnlen(text, std::min(most, nexus::base::kLongestLabel + 1)))
                      : Text(nexus::base::kNullValue));
}

NEXUS_API void nexus_put_size(nexus_call* call, int64_t value) {
  if (value >= 0 && !put_known_number(call, nexus::wire::kSizeKey, value))
    put_any_size(call, Size{static_cast<uint64_t>(value)});
}

NEXUS_API unsigned nexus_key_of(const char* name, size_t most) {
  Thread& thread = *current_thread;
  const LabelCounts* counts = counts_of_sole_call(thread, nullptr);
  if (counts == nullptr) counts = counts_for(thread, find_open_scope(thread, nullptr));
  if (counts == nullptr || is_setting_up || name == nullptr || most == 0 || name[0] == '\0')
    return NEXUS_LABEL_KEYS;
  return find_or_add_key(*program.profiled.at(counts->function),
                         Text(name, strnlen(name, std::min(most, nexus::base::kLongestLabel))));
}
