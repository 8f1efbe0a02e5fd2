#include "probe/calls/label_keys.h"

#include "probe/core/lock.h"
#include "probe/core/messages.h"
#include "probe/core/shared_memory.h"
#include "probe/scopes/call_labels.h"
#include "probe/sites/sites.h"

namespace nexus::probe {
namespace {

// The hash table of wire::LabelSets.
struct SetIndex {
  std::atomic<uint32_t> count;
  std::atomic<wire::LabelSetId> slots[size_t{2} << 16];
};

struct Keys {
  Table<FunctionKeys> by_function;
  SetIndex* set_index;  // it is set before `sets`
  std::atomic<wire::LabelSets*> sets;
  bool lacks_memory;
};
NEXUS_PER_PROCESS PerProcess<Keys> all_keys;

// The next five need a ProcessLock.
//
// Private memory is never freed. So none is taken once the shared memory has run out, or each further try would leak some.
template <class Made>
Made* make_private() {
  // The memory is zero, and pages that are not written cost nothing.
  return all_keys->lacks_memory ? nullptr : static_cast<Made*>(allocate(sizeof(Made)));
}

template <class Shared>
Shared* note_lack(Shared* made) {
  all_keys->lacks_memory |= made == nullptr;
  return made;
}

wire::LabelValue* place_for_value(LabelKey& key, uint32_t function, uint32_t index, uint32_t id) {
  wire::LabelValue*& items = key.pages[id / wire::kValuesPerPage];
  if (items == nullptr) {
    wire::Block* block =
        note_lack(allocate_block(wire::BlockKind::ValueNames, sizeof(wire::ValueNames), 0, function));
    if (block == nullptr) return nullptr;
    auto* page = block->payload<wire::ValueNames>();
    page->key = index;
    page->number = id / wire::kValuesPerPage;
    publish_block(*block);
    items = page->items;
  }
  return items + (id % wire::kValuesPerPage);
}

bool add_key(FunctionKeys& keys, uint32_t function, const Text& name) {
  const uint32_t index = keys.count.load();
  auto* key = make_private<LabelKey>();
  auto* copy = key != nullptr ? static_cast<char*>(allocate(base::kLongestLabel)) : nullptr;
  wire::LabelValue* shared_name =
      copy != nullptr ? place_for_value(*key, function, index, wire::kNoValue) : nullptr;
  if (shared_name == nullptr) return false;
  name.store(*shared_name);
  key->name = {copy, std::ranges::copy(name.view(), copy).out};
  key->next_id = wire::kFirstValue;
  keys.keys[index] = key;
  keys.count.store(index + 1, std::memory_order_release);
  return true;
}

FunctionKeys* make_keys(const Function& function) {
  if (FunctionKeys* known = all_keys->by_function.find(function.index)) return known;
  auto* keys = make_private<FunctionKeys>();
  if (keys == nullptr) return nullptr;
  for (const std::string_view name : function.label_keys) {
    if (!add_key(*keys, function.index, Text(name))) return nullptr;
  }
  return all_keys->by_function.set(function.index, keys) ? keys : nullptr;
}

uint32_t find_key(const FunctionKeys& keys, const Text& name) {
  const uint32_t count = keys.count.load(std::memory_order_acquire);
  for (uint32_t index = 0; index < count; ++index) {
    const std::string_view known = keys.keys[index]->name;
    if (known.size() == name.view().size() && name.begins(known.data())) return index;
  }
  return wire::kSizeKey;
}

template <class Value>
wire::ValueId number_of_value(const Function& function, uint32_t index, const Value& value) {
  const bool counts_to_limit = value.counts_to_limit();
  LabelKey& key = *all_keys->by_function.at(function.index)->keys[index];
  // This is read first, since the last value to be added may be this one.
  const bool was_full = counts_to_limit && is_full(key);
  wire::ValueId id = wire::kNoValue;
  find_slot(key, value, id);
  if (id != wire::kNoValue) return id;
  if (was_full) return wire::kOtherValue;

  const SettingUp setting_up;
  const ProcessLock locked;
  std::atomic<wire::ValueId>& slot = find_slot(key, value, id);
  if (id != wire::kNoValue) return id;
  // A program that overwrites the values makes each look new.
  const bool has_room = !(counts_to_limit && is_full(key)) && key.next_id < wire::kValueIds;
  wire::LabelValue* place = has_room ? place_for_value(key, function.index, index, key.next_id) : nullptr;
  if (place == nullptr) return wire::kOtherValue;
  value.store(*place);
  id = static_cast<wire::ValueId>(__atomic_fetch_add(&key.next_id, 1, __ATOMIC_RELAXED));
  slot.store(id, std::memory_order_release);
  if (counts_to_limit) key.counted_values.fetch_add(1);
  return id;
}

wire::LabelSets* prepare_label_sets() {
  if (wire::LabelSets* sets = all_keys->sets.load(std::memory_order_acquire);
      sets != nullptr || is_setting_up)
    return sets;
  const SettingUp setting_up;
  const ProcessLock locked;
  if (wire::LabelSets* sets = all_keys->sets.load()) return sets;
  if (all_keys->set_index == nullptr) all_keys->set_index = make_private<SetIndex>();
  wire::Block* block = all_keys->set_index != nullptr
                           ? allocate_block(wire::BlockKind::LabelSets, sizeof(wire::LabelSets), 0)
                           : nullptr;
  if (block == nullptr) return nullptr;
  // A block holds its own offset until it is published.
  label_sets_offset->store(block->previous + sizeof *block);
  publish_block(*block);
  all_keys->sets.store(block->payload<wire::LabelSets>(), std::memory_order_release);
  return all_keys->sets.load();
}

// Returns 0 for a new set if there are `most` already. Two threads may give one set two numbers, which does no harm.
wire::LabelSetId find_or_add_set(wire::LabelSets& table, const wire::LabelIds& ids, uint32_t most) {
  SetIndex& index = *all_keys->set_index;
  const Text bytes(reinterpret_cast<const char*>(&ids), sizeof ids);
  for (size_t place = (bytes.hash() * 0x9e37'79b9'7f4a'7c15) >> 32;; ++place) {
    std::atomic<wire::LabelSetId>& slot = index.slots[place % std::size(index.slots)];
    if (const wire::LabelSetId id = slot.load(std::memory_order_acquire); id != 0) {
      if (bytes.begins(reinterpret_cast<const char*>(&table.sets[id]))) return id;
      continue;
    }
    const uint32_t id = index.count.load() < most ? index.count.fetch_add(1) + 1 : 0;
    if (id == 0 || id > UINT16_MAX) return 0;
    table.sets[id] = ids;
    slot.store(static_cast<wire::LabelSetId>(id), std::memory_order_release);
    return static_cast<wire::LabelSetId>(id);
  }
}

}  // namespace

LabelCounts* set_up_counts(Thread& thread, const Function& function) {
  const ProcessLock locked;
  // A signal handler may have got here first.
  if (LabelCounts* known = thread.labels.find(function.index)) return known;
  const FunctionKeys* keys = make_keys(function);
  auto* counts = keys != nullptr ? make_private<LabelCounts>() : nullptr;
  wire::Block* block = counts != nullptr
                           ? note_lack(allocate_block(wire::BlockKind::LabelTally, sizeof(wire::LabelTally),
                                                      thread.slot, function.index))
                           : nullptr;
  if (block == nullptr) return nullptr;
  counts->tally = thread.tallies.at(function.index);
  counts->shared = block->payload<wire::LabelTally>();
  counts->function_keys = keys;
  counts->sole_handle = take_labels();
  counts->sole = note_lack(labels_at(counts->sole_handle));
  counts->slot = thread.slot;
  counts->function = function.index;
  if (counts->sole == nullptr) return nullptr;
  counts->sole->ordinal = 0;
  publish_block(*block);
  return thread.labels.set(function.index, counts) ? counts : nullptr;
}

[[gnu::noinline]] LabelCounts* prepare_counts(Thread& thread, const Function& function) {
  if (LabelCounts* known = thread.labels.find(function.index); known != nullptr || is_setting_up)
    return known;
  const SettingUp setting_up;
  return set_up_counts(thread, function);
}

void prepare_counts_if_labelled(Thread& thread, const Function& function) {
  if (all_keys->by_function.find(function.index) != nullptr) prepare_counts(thread, function);
}

uint32_t find_or_add_key(const Function& function, const Text& name) {
  FunctionKeys& keys = *all_keys->by_function.at(function.index);
  const bool was_full = keys.count.load(std::memory_order_acquire) == base::kMostLabelKeys;
  if (const uint32_t index = find_key(keys, name); index != wire::kSizeKey) return index;
  if (!was_full) {
    const SettingUp setting_up;
    const ProcessLock locked;
    if (find_key(keys, name) == wire::kSizeKey && keys.count.load() < base::kMostLabelKeys)
      add_key(keys, function.index, name);
  }
  const uint32_t index = find_key(keys, name);
  if (index == wire::kSizeKey && was_full)
    warn_once(Warning::LabelKeys,
              "a function has 15 labels at most; nexus::label ignores the further keys of ", function.name);
  return index;
}

wire::ValueId find_or_add_value(const Function& function, uint32_t key, const Number& value) {
  return number_of_value(function, key, value);
}

wire::ValueId find_or_add_value(const Function& function, uint32_t key, const Text& value) {
  return number_of_value(function, key, value);
}

// Keys with many values can have more combinations than the table holds. Its last quarter is kept for sets in which such
// keys, one after another, have become [other].
[[gnu::noinline]] wire::LabelSetId label_set_of(const wire::CallLabels* labels) {
  wire::LabelSets* table = labels != nullptr ? prepare_label_sets() : nullptr;
  if (table == nullptr) return 0;
  wire::LabelIds ids = labels->ids;
  ids.of[wire::kSizeKey] = wire::kNoValue;
  for (uint32_t most = UINT16_MAX / 4 * 3;; most = UINT16_MAX) {
    const wire::LabelSetId id = find_or_add_set(*table, ids, most);
    wire::ValueId& highest = *std::ranges::max_element(ids.of);
    if (id != 0 || highest <= wire::kOtherValue) return id;
    highest = wire::kOtherValue;
  }
}

}  // namespace nexus::probe
