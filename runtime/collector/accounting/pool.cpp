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

}  // namespace

Owners owners_of(const Scopes& scopes) {
  Owners owners;
  for (const Scope& scope : scopes) owners.emplace_back(scope.function, scope.relation);
  return owners;
}

void Pool::add_time(const Owners& owners, uint64_t ns) {
  if (ns != 0) time_[owners] += ns;
}

void Pool::add_claim(Context context, uint64_t weight_ns, bool is_unbiased) {
  claims_.push_back({std::move(context), weight_ns, is_unbiased});
}

void Pool::pay_claims(uint64_t tick_ns, Samples& samples) {
  if (static_cast<size_t>(std::ranges::count_if(claims_, &Claim::is_unbiased)) >= kEnoughUnbiased) {
    std::erase_if(claims_, [](const Claim& claim) { return !claim.is_unbiased; });
    for (Claim& claim : claims_) claim.weight_ns = tick_ns;
  }
  uint64_t weight_ns = 0;
  for (const Claim& claim : claims_) weight_ns += claim.weight_ns;
  const uint64_t total_ns = sum_of(time_);
  const uint64_t paid_ns = std::min(total_ns, kMostScale * weight_ns);

  Shares paid(paid_ns, weight_ns);
  for (Claim& claim : claims_) {
    if (const uint64_t ns = paid.take(claim.weight_ns); ns != 0)
      samples.push_back({std::move(claim.context), Activity::Running, Remainder::None, ns, 1});
  }
  claims_.clear();
  Shares left(total_ns - paid_ns, total_ns);
  for (auto& [owners, ns] : time_) ns = left.take(ns);
  std::erase_if(time_, [](const auto& entry) { return entry.second == 0; });
}

void Pool::pay(uint64_t time_ns, uint64_t tick_ns, Occasion occasion, Samples& samples) {
  if (paid_at_ns_ == 0) paid_at_ns_ = time_ns;
  if (occasion == Occasion::Census && time_ns < paid_at_ns_ + kGatherFor && claims_.size() < kMostClaims)
    return;
  paid_at_ns_ = time_ns;
  pay_claims(tick_ns, samples);

  // A little time without a sample is chance, and waits for the next one.
  const uint64_t left_ns = sum_of(time_);
  if (occasion != Occasion::End && left_ns <= wire::kPatientTicks * tick_ns) return;
  for (const auto& [owners, ns] : std::exchange(time_, {})) {
    Sample& sample = samples.emplace_back();
    for (const auto& [function, relation] : owners) sample.context.scopes.push_back({function, relation});
    sample.remainder = owners.empty()      ? Remainder::Unwanted
                       : left_ns < tick_ns ? Remainder::TooLittle
                                           : Remainder::BriefThreads;
    sample.amount = ns;
  }
}

}  // namespace nexus::collector
