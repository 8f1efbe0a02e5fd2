#include "collector/accounting/ledger.h"

#include <algorithm>

#include "collector/accounting/arithmetic.h"

namespace nexus::collector {

void Ledger::bill(const Context& context, Activity activity, uint64_t ns, uint64_t observations) {
  // A wait for a CPU has a frame of its own, which says enough.
  if (context.stack == nullptr && activity != Activity::WaitingForCpu)
    return write_off(context, activity,
                     activity == Activity::Asleep ? Remainder::UnseenSleep : Remainder::NoSignal, ns);
  if (ns == 0) return;
  // A sample may be billed long after it was taken.
  const Span span = activity == Activity::Running ? span_of_running(context, ns)
                                                  : Span{above(context.time_ns, ns), context.time_ns};
  samples_.push_back({context, activity, Remainder::None, values_of_time(ns), observations, nullptr, span});
}

void Ledger::write_off(const Context& context, Activity activity, Remainder remainder, uint64_t ns) {
  if (ns == 0) return;
  Sample& sample = samples_.emplace_back(Sample{
      context, activity, context.scopes.empty() ? Remainder::Unwanted : remainder, values_of_time(ns)});
  sample.context.stack = nullptr;
  sample.context.wait = {};
  const uint64_t until_ns = activity == Activity::Running ? time_ns_ : context.time_ns;
  // A profile starts once the program is loaded.
  sample.span = {remainder == Remainder::Loading ? until_ns : above(until_ns, ns), until_ns};
}

Samples Ledger::take_samples() {
  // Growing moves every sample, so the next turn starts with the room that this one needed, within reason.
  constexpr size_t kMostReserved = 256;
  Samples samples = std::exchange(samples_, {});
  samples_.reserve(std::min(2 * samples.size(), kMostReserved));
  return samples;
}

void Ledger::pay_pools(uint64_t time_ns, Pool::Occasion occasion) {
  found_threads_.pay(time_ns, tick_ns_, occasion, samples_);
  for (auto& [inside, pool] : armed_threads_) pool.pay(time_ns, tick_ns_, occasion, samples_);
  std::erase_if(armed_threads_, [](const auto& entry) { return entry.second.is_empty(); });
}

}  // namespace nexus::collector
