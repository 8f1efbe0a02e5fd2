#include "probe/scopes/value_tallies.h"

#include <algorithm>
#include <utility>

#include "probe/core/shared_memory.h"
#include "probe/system/system.h"

namespace nexus::probe {
namespace {

using wire::ValueBucket;

constexpr int kFirstBucketBits = 8;
constexpr int kMostBucketBits = 22;

[[gnu::always_inline]] inline size_t home_of(uint64_t tag, int bits) {
  return (tag * 0x9e37'79b9'7f4a'7c15) >> (64 - bits);
}

[[gnu::always_inline]] inline bool counts_for(ValueBucket bucket, uint64_t tag) {
  return (bucket.word & (ValueBucket::kFull | (ValueBucket::kOne - 1))) == tag;
}

// The earlier table keeps its counts, so the collector never meets one in the middle of a move.
void add_bucket_table(LabelCounts& counts) {
  const int bits = std::clamp(counts.bucket_bits + 2, kFirstBucketBits, kMostBucketBits);
  wire::Block* block = allocate_block(wire::BlockKind::ValueBuckets, sizeof(ValueBucket) << bits, counts.slot,
                                      counts.function);
  if (block == nullptr) return;
  publish_block(*block);
  counts.buckets = block->payload<ValueBucket>();
  counts.bucket_bits = bits;
  counts.used_buckets = 0;
}

[[gnu::noinline]] void add_to_any_bucket(LabelCounts& counts, uint64_t tag) {
  if (counts.buckets == nullptr || counts.used_buckets >= (size_t{1} << counts.bucket_bits) / 2)
    add_bucket_table(counts);
  if (counts.buckets == nullptr) return;
  const size_t size = size_t{1} << counts.bucket_bits;
  for (size_t tried = 0, place = home_of(tag, counts.bucket_bits); tried < size;
       ++tried, place = (place + 1) & (size - 1)) {
    ValueBucket& bucket = counts.buckets[place];
    if (bucket.word != 0 && !counts_for(bucket, tag)) continue;
    counts.used_buckets += bucket.word == 0 ? 1 : 0;
    bucket.word = (bucket.word | tag) + ValueBucket::kOne;
    return;
  }
}

[[gnu::always_inline]] inline wire::ValueTally* add_duration(LabelCounts& counts, uint32_t key,
                                                             wire::ValueId id, uint64_t duration,
                                                             size_t bucket) {
  wire::ValueTally* tally = tally_of_value(counts, key, id);
  if (tally == nullptr) [[unlikely]]
    return nullptr;
  ++tally->calls;
  tally->total += duration;
  if (~duration > tally->inverted_min) [[unlikely]]
    tally->inverted_min = ~duration;
  if (duration > tally->max) [[unlikely]]
    tally->max = duration;
  const uint64_t tag = ValueBucket::tag_of(key, id % wire::kValueIds, bucket);
  ValueBucket* home = counts.buckets != nullptr ? counts.buckets + home_of(tag, counts.bucket_bits) : nullptr;
  if (home != nullptr && counts_for(*home, tag)) [[likely]] {
    home->word += ValueBucket::kOne;
  } else {
    add_to_any_bucket(counts, tag);
  }
  return tally;
}

// Adds the recent calls from `call` on, as long as each needs only three sums to grow, and returns the first that needs
// more. It makes no call, so all that it needs stays in registers.
[[gnu::noinline]] size_t add_usual_calls(const LabelCounts& counts, uint32_t key, const uint32_t* buckets,
                                         size_t call) {
  ValueBucket* const table = counts.buckets;
  if (table == nullptr) return call;
  const int bits = counts.bucket_bits;
  wire::ValueTally* const* const pages = counts.pages[key];
  wire::ValueId* const ids = counts.shared->recent[key];
  const uint32_t* const durations = counts.tally->recent;
  for (; call < wire::kRecentCalls; ++call) {
    const size_t id = ids[call] % wire::kValueIds;
    if (id == wire::kNoValue) continue;
    const uint64_t tag = ValueBucket::tag_of(key, 0, 0) +
                         ValueBucket::tag_of(0, static_cast<wire::ValueId>(id), buckets[call]);
    ValueBucket* bucket = table + home_of(tag, bits);
    wire::ValueTally* const page = pages[id / wire::kValuesPerPage];
    if (!counts_for(*bucket, tag)) [[unlikely]]
      bucket = table + ((home_of(tag, bits) + 1) & ((size_t{1} << bits) - 1));
    if (page == nullptr || !counts_for(*bucket, tag)) [[unlikely]]
      break;
    wire::ValueTally& tally = page[id % wire::kValuesPerPage];
    const uint64_t duration = durations[call];
    if (~duration > tally.inverted_min || duration > tally.max) [[unlikely]]
      break;
    ids[call] = wire::kNoValue;
    bucket->word += ValueBucket::kOne;
    ++tally.calls;
    // This keeps the two sums out of vector registers, from which the next call would wait longer for them.
    sys::signal_fence();
    tally.total += duration;
  }
  return call;
}

}  // namespace

wire::ValueTally* add_tally_page(LabelCounts& counts, uint32_t key, wire::ValueId id) {
  wire::Block* block =
      allocate_block(wire::BlockKind::ValueTallies, sizeof(wire::ValueTallies), counts.slot, counts.function);
  if (block == nullptr) return nullptr;
  auto* page = block->payload<wire::ValueTallies>();
  page->key = key;
  page->number = id / wire::kValuesPerPage;
  publish_block(*block);
  return counts.pages[key][id / wire::kValuesPerPage] = page->items;
}

void add_labelled_call(LabelCounts& counts, const wire::CallLabels& labels, uint64_t duration, bool is_kept) {
  for (uint32_t key = 0; key < wire::kKeys; ++key) {
    const wire::ValueId id = labels.ids.of[key];
    wire::ValueTally* tally =
        id != wire::kNoValue ? add_duration(counts, key, id, duration, wire::bucket_of(duration)) : nullptr;
    if (tally != nullptr && is_kept) ++tally->kept;
  }
}

// A value leaves the list before it is counted, so the collector never finds a call twice.
void add_recent_labelled_calls(LabelCounts& counts, const uint32_t (&buckets)[wire::kRecentCalls]) {
  const uint32_t* const durations = counts.tally->recent;
  for (uint32_t keys = counts.used_keys; keys != 0; keys &= keys - 1) {
    const auto key = static_cast<uint32_t>(std::countr_zero(keys));
    wire::ValueId* const ids = counts.shared->recent[key];
    for (size_t call = add_usual_calls(counts, key, buckets, 0); call < wire::kRecentCalls;
         call = add_usual_calls(counts, key, buckets, call + 1)) {
      const wire::ValueId id = std::exchange(ids[call], wire::kNoValue);
      if (id != wire::kNoValue) add_duration(counts, key, id, durations[call], buckets[call]);
    }
    ids[0] = std::exchange(ids[wire::kRecentCalls], wire::kNoValue);
  }
}

}  // namespace nexus::probe
