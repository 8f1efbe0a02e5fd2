#include "collector/recording/wakers.h"

#include <absl/hash/hash.h>

#include <algorithm>

#include "base/system.h"
#include "collector/accounting/arithmetic.h"
#include "collector/process/functions.h"

namespace nexus::collector {
namespace {

// Accounting has billed nearly all of the waker's time this long after the wake.
constexpr uint64_t kTimeForWaker = 700 * base::kMillisecond;
// A wait that goes on has samples more often than this. The end of any other has been lost.
constexpr uint64_t kTimeForEnd = 4 * base::kSecond;
// Only damaged memory tells of more within that time.
constexpr size_t kMostWaits = size_t{1} << 18;
constexpr uint64_t kMostSlicesOfWait = 1024;

bool is_of_possible_waker(const Sample& sample) {
  const bool tells_where = sample.context.stack != nullptr || sample.activity == Activity::WaitingForCpu;
  return tells_where && sample.activity != Activity::Suspended && sample.context.tid != 0 &&
         std::ranges::any_of(sample.context.scopes, [](const Scope& scope) {
           return scope.function == wire::kWakerScope || scope.function == wire::kWallRequestScope;
         });
}

WaitId last_wait_of(const Sample& sample) {
  if (sample.activity != Activity::Asleep) return {};
  return sample.contention != nullptr ? sample.contention->last_wait : sample.context.wait.marked;
}

// The chain goes on with a waker, and with the holders of the lock that the waker waits for.
void extend_chain(Contention& contention, const ThreadHistory::Stretch* stretch, bool waits_for_cpu) {
  const bool has_stack = stretch != nullptr && stretch->stack != nullptr;
  contention.chain.push_back(
      {has_stack ? *stretch->stack : Stack{{}, Stack::Root::Unsampled}, waits_for_cpu, true});
  if (stretch == nullptr || stretch->contention == nullptr) return;
  const Contention& more = *stretch->contention;
  for (const Contention::Premise& premise : more.premises)
    contention.premises.push_back({premise.claim, contention.chain.size() + premise.holders});
  contention.chain.insert(contention.chain.end(), more.chain.begin(), more.chain.end());
  contention.is_deadlock = more.is_deadlock;
}

// Shares slices out by weight. Its rounding favours no place, and is the same each time that one span is divided.
class SliceDealer {
 public:
  SliceDealer(uint64_t count, uint64_t total_weight, Span span)
      : count_(count),
        total_(std::max<uint64_t>(total_weight, 1)),
        rest_((span.from_ns * 0x9e37'79b9'7f4a'7c15 >> 11) % total_) {}

  uint64_t take(uint64_t weight) {
    const __uint128_t sum = (__uint128_t{weight} * count_) + rest_;
    rest_ = static_cast<uint64_t>(sum % total_);
    return static_cast<uint64_t>(sum / total_);
  }

 private:
  uint64_t count_;
  uint64_t total_;
  uint64_t rest_;
};

}  // namespace

std::shared_ptr<Wake> Wakers::find(const WaitId& wait) {
  std::shared_ptr<Wake>& wake = waits_[wait];
  if (wake == nullptr) wake = std::make_shared<Wake>(Wake{wait.tid, {wait.start_ns, UINT64_MAX}});
  return wake;
}

std::shared_ptr<const Wake> Wakers::add(const Sample& sample) {
  if (!is_of_possible_waker(sample)) return nullptr;
  const Context& context = sample.context;
  now_ns_ = std::max(now_ns_, sample.span.until_ns);
  const WaitId wait = last_wait_of(sample);
  const std::shared_ptr<Wake> wake = wait.tid != 0 ? find(wait) : nullptr;
  if (wake != nullptr && !wake->has_ended()) wake->due_ns = now_ns_ + kTimeForEnd;
  const Span seen = sample.activity == Activity::Running ? Span{context.time_ns, context.time_ns}
                                                         : Span{context.wait.from_ns, context.wait.until_ns};
  if (wake != nullptr && sample.contention == nullptr) {
    wake->seen = {std::min(wake->seen.from_ns, seen.from_ns), std::max(wake->seen.until_ns, seen.until_ns)};
    if (wake->place == 0) wake->place = absl::HashOf(*context.stack);
  }
  history_.add(context.tid, {sample.span, sample.values[kTime], context.thread, context.stack,
                             sample.activity == Activity::WaitingForCpu, sample.contention, wake,
                             sample.activity == Activity::Asleep, seen});
  return wake;
}

void Wakers::add(const WaitEnd& end) {
  Wake& wake = *find(end.wait);
  wake.span.until_ns = std::max(end.time_ns, wake.span.from_ns);
  wake.waker = end.waker;
  wake.due_ns = std::max(now_ns_, end.time_ns) + kTimeForWaker;
  if (waits_.size() > kMostWaits) waits_.clear();
}

void Wakers::advance(uint64_t time_ns) {
  now_ns_ = std::max(now_ns_, time_ns);
  if (now_ns_ < forgotten_at_ns_ + base::kSecond) return;
  forgotten_at_ns_ = now_ns_;
  absl::erase_if(waits_,
                 [this](const auto& entry) { return now_ns_ > entry.second->due_ns + base::kSecond; });
}

void Wakers::clear() {
  history_.clear();
  waits_ = {};
}

void Wakers::follow_wake(const Wake& wake, Span span, uint64_t count, const Chain& chain,
                         std::vector<Slices>& slices) const {
  const std::string* name = wake.waker != 0 ? history_.name_at(wake.waker, wake.span.until_ns) : nullptr;
  if (name == nullptr || std::ranges::count(chain.tids, wake.waker) != 0 ||
      chain.contention.chain.size() >= kLongestChain) {
    return slices.push_back({chain.contention, count});
  }
  // A sample's span is rough, and it may stand for other waits like the one that was seen.
  const Span whole{wake.span.from_ns, std::max(wake.span.until_ns, wake.seen.until_ns)};
  span = common_part(span, whole).length_ns() != 0 ? common_part(span, whole) : whole;
  // A thread that polls sleeps on for a while, which is not its waker's doing.
  const Span before_wake = common_part(span, wake.span);
  const uint64_t woken = SliceDealer(count, span.length_ns(), span).take(before_wake.length_ns());
  if (woken != 0) {
    Chain longer = chain;
    if (chain.contention.chain.empty()) longer.contention.waker = *name;
    longer.tids.push_back(wake.waker);
    follow_waker(wake, before_wake, woken, longer, slices);
  }
  if (woken != count) slices.push_back({chain.contention, count - woken});
}

void Wakers::follow_waker(const Wake& wake, Span span, uint64_t count, const Chain& chain,
                          std::vector<Slices>& slices) const {
  const std::vector<ThreadHistory::Overlap> overlaps = history_.during(wake, span);
  uint64_t total_ns = 0;
  for (const ThreadHistory::Overlap& overlap : overlaps) total_ns += overlap.ns;
  SliceDealer dealer(count, total_ns, span);
  for (const auto& [stretch, common, ns, waits_for_cpu] : overlaps) {
    const uint64_t own = dealer.take(ns);
    if (own == 0) continue;
    Chain longer = chain;
    extend_chain(longer.contention, stretch, waits_for_cpu);
    if (stretch == nullptr || stretch->wake == nullptr) {
      slices.push_back({std::move(longer.contention), own});
    } else {
      const Wake& next = *stretch->wake;
      const bool is_inside = common_part(common, next.span).length_ns() != 0;
      follow_wake(next, is_inside ? common : span, own, longer, slices);
    }
  }
}

std::vector<Wakers::Part> Wakers::divide(const Wake& wake, const Contention& contention,
                                         const Amount& amount) const {
  if (wake.waker == 0 || amount.spans.empty()) return {{contention, amount}};
  uint64_t total_weight = 0;
  for (const profile::Span& span : amount.spans) total_weight += static_cast<uint64_t>(span.weight_ns);
  Shares all_counts(amount.values[kSampleCount], total_weight);
  Shares all_times(amount.values[kTime], total_weight);
  std::vector<Part> parts;
  for (const profile::Span& own : amount.spans) {
    const Span span{static_cast<uint64_t>(own.start_ns), static_cast<uint64_t>(own.end_ns)};
    const uint64_t samples = all_counts.take(static_cast<uint64_t>(own.weight_ns));
    const uint64_t count = std::clamp<uint64_t>(samples, 1, kMostSlicesOfWait);
    std::vector<Slices> slices;
    follow_wake(wake, span, count, {contention, {wake.waiter}}, slices);
    Shares counts(samples, count);
    Shares times(all_times.take(static_cast<uint64_t>(own.weight_ns)), count);
    Shares lengths(span.length_ns(), count);
    uint64_t time_ns = span.from_ns;
    for (Slices& each : slices) {
      const Span part{time_ns, time_ns + lengths.take(each.count)};
      time_ns = part.until_ns;
      if (parts.empty() || parts.back().contention != each.contention)
        parts.push_back({std::move(each.contention), {}});
      parts.back().amount.add(Amount::of({counts.take(each.count), times.take(each.count)}, part));
    }
  }
  return parts;
}

}  // namespace nexus::collector
