#include "collector/sources/suspensions.h"

#include <algorithm>
#include <utility>

#include "collector/accounting/arithmetic.h"
#include "profile/label_names.h"

namespace nexus::collector {
namespace {

// A large table is read less often, so that reading takes a few percent of a core at most.
constexpr uint64_t kPausePerEntry = 200;
// A file that is written unasked may lack this much of each open call's waits.
constexpr uint64_t kBetweenOpenCalls = 200 * base::kMillisecond;
// It lacks all of a young call's, since a wait is best divided once it has ended. That goes all the more for a wait for several
// coroutines.
constexpr uint64_t kYoungCall = base::kSecond;
constexpr uint64_t kLongestUndecided = 5 * base::kSecond;

template <class Tables>
size_t entries_in(const Tables& tables) {
  size_t count = 0;
  for (const auto& table : tables) count += table.entries().size();
  return count;
}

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
  const Blocks& blocks = host_.blocks;
  const size_t tables = blocks.coroutine_calls.size() + blocks.coroutine_waits.size();
  const bool has_grown = std::exchange(known_tables_, tables) != tables;
  if (!turn.flushes && !has_grown && turn.now_ns < next_reading_ns_) return;
  const uint64_t pause_ns =
      (entries_in(blocks.coroutine_calls) + entries_in(blocks.coroutine_waits)) * kPausePerEntry;
  const Reading reading{exit_count_.value_or(host_.clock.now()),
                        turn.flushes || turn.now_ns >= next_open_calls_ns_, turn.flushes};
  if (reading.bills_open_calls) next_open_calls_ns_ = turn.now_ns + kBetweenOpenCalls + (8 * pause_ns);
  next_reading_ns_ = turn.now_ns + pause_ns;

  const std::vector<DueCall> calls = find_due_calls(reading);
  if (calls.empty()) return;
  const std::vector<CoroutineWait> waits = take_waits(calls);
  if (!host_.memory.is_intact()) return;
  for (const DueCall& call : calls) {
    const auto own = std::ranges::equal_range(waits, call.entry.number, {}, &CoroutineWait::owner);
    bill_new_waits(call, times_of(own, call.waited), reading, batch.samples);
    if (call.entry.ended_at != 0) call.shared->call.store(0, std::memory_order_release);
  }
  places_.clear();
  stacks_.clear();
}

std::vector<Suspensions::DueCall> Suspensions::find_due_calls(const Reading& reading) {
  const wire::Header& header = host_.memory.header();
  const uint64_t sampled_now =
      wire::sampled_count(header, wire::count_in_window(header, host_.setup, reading.now));
  const auto is_due = [&](const CoroutineEntry& entry) {
    if (entry.function->info.wall == 0 || entry.ended_at != 0) return entry.ended_at != 0;
    return (entry.function->info.slower_than_ns == 0 || entry.is_slow(host_, reading.now)) &&
           (reading.flushes || host_.clock.to_ns(above(reading.now, entry.call)) >= kYoungCall);
  };
  std::vector<DueCall> calls;
  for (const auto& table : host_.blocks.coroutine_calls) {
    for (wire::CoroutineCall& shared : table.entries()) {
      if (!reading.bills_open_calls && shared.ended_at.load(std::memory_order_relaxed) == 0) continue;
      const std::optional<CoroutineEntry> entry = read_entry(host_, shared);
      if (entry && is_due(*entry)) calls.push_back({*entry, &shared, entry->waited.read(sampled_now)});
    }
    host_.memory.check(table.shared);
  }
  std::ranges::sort(calls, {}, [](const DueCall& call) { return call.entry.number; });
  return calls;
}

std::vector<CoroutineWait> Suspensions::take_waits(const std::vector<DueCall>& calls) {
  absl::flat_hash_map<EntryId, bool> has_ended;
  for (const DueCall& call : calls)
    has_ended[{call.entry.number, call.entry.call}] = call.entry.ended_at != 0;
  std::vector<CoroutineWait> waits;
  for (const auto& table : host_.blocks.coroutine_waits) {
    for (wire::CoroutineWait& shared : table.entries()) {
      const uint64_t id = shared.call.load(std::memory_order_acquire);
      if (id == 0) continue;
      const CoroutineWait wait{shared.owner,  shared.outer.load(), shared.branch.load(),
                               shared.number, shared.place,        shared.waited.load()};
      const auto call = has_ended.find({wait.owner, id});
      if (call == has_ended.end() || shared.call.load() != id) continue;
      waits.push_back(wait);
      if (call->second) shared.call.store(0, std::memory_order_release);
    }
    host_.memory.check(table.shared);
  }
  std::ranges::sort(
      waits, {}, [](const CoroutineWait& wait) { return std::tuple(wait.owner, wait.outer, wait.branch); });
  return waits;
}

// The call's own clock says how much is new, and the paths share that. So the total holds even where a path has been billed for
// a coroutine that did not end last after all, or the program has changed the tree while it was read.
void Suspensions::bill_new_waits(const DueCall& call, const WaitTimes& times, const Reading& reading,
                                 Samples& samples) {
  const CoroutineEntry& entry = call.entry;
  auto known = billed_.extract({entry.number, entry.call});
  Billed billed = known ? std::move(known.mapped()) : Billed{0, entry.call};
  const bool has_ended = entry.ended_at != 0;
  const uint64_t until = has_ended ? entry.ended_at : reading.now;
  const bool may_wait = !has_ended && !reading.flushes;
  if (!may_wait || !times.is_undecided ||
      host_.clock.to_ns(above(until, billed.until)) >= kLongestUndecided) {
    // Only the sum of a call's waits is known, and not when each was.
    const Span span{host_.clock.to_ns(std::min(std::exchange(billed.until, until), until)),
                    host_.clock.to_ns(until)};
    const auto unbilled = [&](const AwaitPath& path, uint64_t counts) {
      const auto earlier = billed.paths.find(path);
      return above(counts, earlier != billed.paths.end() ? earlier->second : 0);
    };
    uint64_t weights = 0;
    for (const auto& [path, counts] : times.counts) weights += unbilled(path, counts);
    uint64_t left = above(call.waited, billed.counts);
    if (weights == 0 && may_wait) left = 0;
    billed.counts += left;
    if (weights == 0 && left != 0) bill(entry, {}, left, span, samples);
    Shares shares(left, weights);
    for (const auto& [path, counts] : times.counts) {
      const uint64_t weight = unbilled(path, counts);
      if (weight == 0) continue;
      const uint64_t share = shares.take(weight);
      if (!has_ended) billed.paths[path] += share;
      if (share != 0) bill(entry, path, share, span, samples);
    }
  }
  if (!has_ended) billed_[{entry.number, entry.call}] = std::move(billed);
}

void Suspensions::bill(const CoroutineEntry& entry, const AwaitPath& path, uint64_t counts, Span span,
                       Samples& samples) {
  const bool has_threshold = entry.function->info.slower_than_ns != 0;
  const uint64_t call = has_threshold ? entry.call : 0;
  const auto [place, is_new] =
      places_.try_emplace(Key(entry.function, call, entry.tid, entry.labels, path), samples.size());
  if (is_new) {
    const LabelBlocks& labels = host_.blocks.labels;
    Scope scope{entry.function->index, wire::Relation::Inside, has_threshold, true, call};
    scope.labels = labels.labels(scope.function, labels.of_set(entry.labels));
    samples.push_back(
        {{entry.tid, name_of(entry.thread), {scope}, stack_of_path(path)}, Activity::Suspended});
    if (!path.empty() && path.back() == wire::kBusyLoop)
      samples.back().context.labels.push_back({std::string(profile::kLoopLabel), "busy", std::nullopt, {}});
  }
  // Damaged memory can give any time, and sums of them must not overflow.
  constexpr uint64_t kLargest = uint64_t{1} << 58;
  uint64_t& amount = samples[place->second].values[kTime];
  amount = std::min(amount + std::min(host_.clock.to_ns(counts), kLargest), kLargest);
  Span& all = samples[place->second].span;
  all = is_new ? span : Span{std::min(all.from_ns, span.from_ns), std::max(all.until_ns, span.until_ns)};
}

// A suspended coroutine has no caller, so its stack is those that await it.
std::shared_ptr<const Stack> Suspensions::stack_of_path(const AwaitPath& path) {
  std::shared_ptr<const Stack>& known = stacks_[path];
  if (known != nullptr) return known;
  Stack stack{{}, path.empty() ? Stack::Root::Incomplete : Stack::Root::None};
  for (auto address = path.rbegin(); address != path.rend() && stack.root == Stack::Root::None; ++address) {
    if (*address == wire::kBusyLoop) continue;
    const Place place = addresses_.find(*address - 1, {});
    const bool is_known = place.frame.binary != nullptr || place.kind == Place::Kind::Generated;
    if (is_known) stack.frames.push_back(place.frame);
    if (!is_known) stack.root = Stack::Root::Incomplete;
  }
  return known = std::make_shared<const Stack>(std::move(stack));
}

}  // namespace nexus::collector
