#include "collector/sources/suspensions.h"

#include <utility>

#include "collector/accounting/arithmetic.h"

namespace nexus::collector {
namespace {

// A large table is read less often, so that reading takes a few percent of a core at most.
constexpr uint64_t kPausePerEntry = 500;
// A file that is written unasked may lack this much of each open call's waits.
constexpr uint64_t kBetweenOpenCalls = 200 * base::kMillisecond;

}  // namespace

bool Suspensions::counts_waits() {
  for (; known_functions_ < host_.functions.profiled.size(); ++known_functions_) {
    const wire::FunctionInfo& info = host_.functions.profiled[known_functions_].info;
    counts_waits_ |= info.coroutine != 0 && info.wall != 0;
  }
  return counts_waits_;
}

void Suspensions::read(const Turn& turn, Batch& batch) {
  if (!host_.memory.is_intact() || !counts_waits()) return;
  if (!exit_count_ && host_.memory.header().finish.asked.load() != 0) exit_count_ = host_.clock.now();
  const bool has_grown = billed_.size() < host_.blocks.coroutine_tables.size();
  if (!turn.flushes && !has_grown && turn.now_ns < next_reading_ns_) return;
  while (billed_.size() < host_.blocks.coroutine_tables.size()) {
    const size_t size = host_.blocks.coroutine_tables[billed_.size()].entries().size();
    entry_count_ += billed_.emplace_back(size).size();
  }
  const bool bills_open_calls = turn.flushes || turn.now_ns >= next_open_calls_ns_;
  if (bills_open_calls)
    next_open_calls_ns_ = turn.now_ns + kBetweenOpenCalls + (8 * entry_count_ * kPausePerEntry);
  next_reading_ns_ = turn.now_ns + (entry_count_ * kPausePerEntry);

  const size_t earlier = batch.samples.size();
  read_tables(bills_open_calls, batch.samples);
  if (!host_.memory.is_intact()) batch.samples.resize(earlier);
  places_.clear();
  stacks_.clear();
}

void Suspensions::read_tables(bool bills_open_calls, Samples& samples) {
  const OpenCoroutines open = bills_open_calls ? find_open_coroutines(host_) : OpenCoroutines();
  const uint64_t now = exit_count_.value_or(host_.clock.now());
  const uint64_t sampled_now = wire::sampled_count(
      host_.memory.header(), wire::count_in_window(host_.memory.header(), host_.setup, now));
  const uint64_t earlier = std::exchange(read_at_, now);
  const auto is_kept_so_far = [&](const CoroutineEntry& entry) {
    const auto first = open.find({entry.function->index, entry.call});
    return entry.function->info.slower_than_ns == 0 ||
           (first != open.end() && first->second.is_slow(host_, now));
  };
  for (size_t index = 0; index < billed_.size(); ++index) {
    const CoroutineTable& table = host_.blocks.coroutine_tables[index];
    for (size_t place = 0; wire::CoroutineEntry & shared : table.entries()) {
      Billed& billed = billed_[index][place++];
      if (!bills_open_calls && shared.has_ended.load(std::memory_order_relaxed) == 0) continue;
      const std::optional<CoroutineEntry> entry = read_entry(host_, shared);
      if (!entry || entry->address == 0 || !(entry->has_ended || is_kept_so_far(*entry))) continue;
      bill_new_waits(*entry, billed, {earlier, now, sampled_now}, samples);
      if (entry->has_ended) shared.call.store(0, std::memory_order_release);
    }
    host_.memory.check(table.shared);
  }
}

void Suspensions::bill_new_waits(const CoroutineEntry& entry, Billed& billed, Counts at, Samples& samples) {
  if (billed.call != entry.call) billed = {entry.call, 0, entry.function->info.timed != 0 ? entry.call : 0};
  const uint64_t counts = above(entry.waited.read(at.sampled_now), billed.counts);
  billed.counts += counts;
  // Only the sum of a call's waits is known, and not when each was. It was still open at the reading before.
  const uint64_t from = std::exchange(billed.until, at.now);
  const uint64_t until =
      entry.has_ended && from != 0 ? std::min(std::max(from + counts, at.earlier), at.now) : at.now;
  const Span span{host_.clock.to_ns(from != 0 ? from : above(at.now, counts)), host_.clock.to_ns(until)};
  if (counts != 0) bill(entry, counts, span, samples);
}

void Suspensions::bill(const CoroutineEntry& entry, uint64_t counts, Span span, Samples& samples) {
  const bool has_threshold = entry.function->info.slower_than_ns != 0;
  const uint64_t call = has_threshold ? entry.call : 0;
  const auto [place, is_new] =
      places_.try_emplace(Key(entry.function, call, entry.address, entry.tid, entry.labels), samples.size());
  if (is_new) {
    const LabelBlocks& labels = host_.blocks.labels;
    Scope scope{entry.function->index, wire::Relation::Inside, has_threshold, true, call};
    scope.labels = labels.labels(scope.function, labels.of_set(entry.labels));
    samples.push_back(
        {{entry.tid, name_of(entry.thread), {scope}, stack_at(entry.address)}, Activity::Suspended});
  }
  // Damaged memory can give any time, and sums of them must not overflow.
  constexpr uint64_t kLargest = uint64_t{1} << 58;
  uint64_t& amount = samples[place->second].values[kTime];
  amount = std::min(amount + host_.clock.to_ns(counts), kLargest);
  Span& all = samples[place->second].span;
  all = is_new ? span : Span{std::min(all.from_ns, span.from_ns), std::max(all.until_ns, span.until_ns)};
}

// A suspended coroutine has no caller, so it is the whole of its stack.
std::shared_ptr<const Stack> Suspensions::stack_at(uint64_t address) {
  std::shared_ptr<const Stack>& stack = stacks_[address];
  if (stack != nullptr) return stack;
  const Place place = addresses_.find(address - 1, {});
  const bool is_known = place.frame.binary != nullptr || place.kind == Place::Kind::Generated;
  return stack = std::make_shared<const Stack>(is_known ? Stack{{place.frame}}
                                                        : Stack{{}, Stack::Root::Incomplete});
}

}  // namespace nexus::collector
