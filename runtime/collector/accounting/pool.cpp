#include "collector/accounting/pool.h"

#include <algorithm>

#include "collector/accounting/arithmetic.h"
#include "wire/header.h"

namespace nexus::collector {
namespace {

// Beyond this many times its own weight, a sample says too little about the time that it would get.
constexpr uint64_t kMostScale = 8;
// With this many unbiased samples, the others would add more bias than they take away noise.
constexpr size_t kEnoughUnbiased = 16;
// A pool gathers samples for this long, unless it has many sooner.
constexpr uint64_t kGatherFor = 500'000'000;
constexpr size_t kMostClaims = 4096;

bool belongs_to(const Scopes& scopes, const Owners& owners) {
  if (owners.empty()) return owners_of(scopes).empty();
  return std::ranges::find_first_of(scopes, owners, {}, &Scope::function, &Owners::value_type::first) !=
         scopes.end();
}

}  // namespace

Owners owners_of(const Scopes& scopes) {
  Owners owners;
  for (const Scope& scope : scopes) {
    if (scope.function != wire::kWakerScope) owners.emplace_back(scope.function, scope.relation);
  }
  return owners;
}

void Pool::add_time(const Owners& owners, uint64_t ns) {
  if (ns != 0) time_[owners] += ns;
}

void Pool::add_claim(Context context, uint64_t weight_ns, bool is_unbiased) {
  claims_.push_back({std::move(context), weight_ns, is_unbiased});
}

template <class Predicate>
std::vector<Pool::Claim*> Pool::claims_that(Predicate predicate) {
  std::vector<Claim*> chosen;
  for (Claim& claim : claims_) {
    if (predicate(claim)) chosen.push_back(&claim);
  }
  return chosen;
}

uint64_t Pool::share(uint64_t ns, const std::vector<Claim*>& claims) {
  uint64_t weight_ns = 0;
  for (const Claim* claim : claims) weight_ns += claim->weight_ns;
  const uint64_t paid_ns = std::min(ns, kMostScale * weight_ns);
  Shares paid(paid_ns, weight_ns);
  for (Claim* claim : claims) claim->paid_ns += paid.take(claim->weight_ns);
  return ns - paid_ns;
}

void Pool::pay_claims(uint64_t tick_ns, Samples& samples, uint64_t observations) {
  if (static_cast<size_t>(std::ranges::count_if(claims_, &Claim::is_unbiased)) >= kEnoughUnbiased) {
    std::erase_if(claims_, [](const Claim& claim) { return !claim.is_unbiased; });
    for (Claim& claim : claims_) claim.weight_ns = tick_ns;
  }
  if (kind_ == Kind::Found) {
    for (auto& [owners, ns] : time_)
      ns = share(ns,
                 claims_that([&](const Claim& claim) { return belongs_to(claim.context.scopes, owners); }));
  } else {
    const uint64_t total_ns = sum_of(time_);
    Shares left(share(total_ns, claims_that([](const Claim&) { return true; })), total_ns);
    for (auto& [owners, ns] : time_) ns = left.take(ns);
  }
  for (Claim& claim : std::exchange(claims_, {})) {
    if (claim.paid_ns == 0) continue;
    const Span span = span_of_running(claim.context, claim.paid_ns);
    samples.push_back({std::move(claim.context), Activity::Running, Remainder::None,
                       values_of_time(claim.paid_ns), observations, nullptr, span});
  }
  std::erase_if(time_, [](const auto& entry) { return entry.second == 0; });
}

void Pool::pay(uint64_t time_ns, uint64_t tick_ns, Occasion occasion, Samples& samples) {
  if (paid_at_ns_ == 0) paid_at_ns_ = time_ns;
  if (occasion == Occasion::Census && time_ns < paid_at_ns_ + kGatherFor && claims_.size() < kMostClaims)
    return;
  const uint64_t earlier_ns = std::exchange(paid_at_ns_, time_ns);
  // A flush or the end cuts a gathering short, so it may have met no sample by chance. The last one's then stand in.
  const bool reuses = occasion != Occasion::Census && claims_.empty();
  if (reuses) claims_ = std::move(earlier_);
  earlier_.clear();
  // A recording may begin at a flush, and must not lose its time to a sample from before.
  if (occasion == Occasion::Census && kind_ == Kind::Armed)
    earlier_.assign(claims_.end() - std::min<ptrdiff_t>(std::ssize(claims_), kEnoughUnbiased), claims_.end());
  pay_claims(tick_ns, samples, kind_ == Kind::Armed && !reuses ? 1 : 0);

  // A little time without a sample is chance, and waits for the next one.
  const uint64_t left_ns = sum_of(time_);
  if (occasion != Occasion::End && left_ns <= wire::kPatientTicks * tick_ns) return;
  for (const auto& [owners, ns] : std::exchange(time_, {})) {
    Sample& sample = samples.emplace_back();
    for (const auto& [function, relation] : owners) sample.context.scopes.push_back({function, relation});
    sample.remainder = owners.empty()      ? Remainder::Unwanted
                       : left_ns < tick_ns ? Remainder::TooLittle
                                           : Remainder::BriefThreads;
    sample.values[kTime] = ns;
    sample.span = {std::min(earlier_ns, time_ns), time_ns};
  }
}

}  // namespace nexus::collector
