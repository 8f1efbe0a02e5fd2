#include "collector/accounting/preemption.h"

#include <algorithm>
#include <utility>

#include "collector/accounting/arithmetic.h"

namespace nexus::collector {

std::optional<Record> PreemptionFilter::apply(const Record& record, Ledger& ledger) {
  const wire::Readings& now = record.readings;
  if (now.preemptions == wire::kUnread) return std::nullopt;
  const wire::Readings before = std::exchange(readings_, now);
  const uint64_t elapsed_ns = above(record.time_ns, std::exchange(time_ns_, record.time_ns));
  const uint64_t off_cpu_ns = above(elapsed_ns, above(now.cpu_ns, before.cpu_ns));
  const uint64_t weight_ns = record.kind == RecordKind::Tick         ? record.intervals.tick_ns
                             : record.kind == RecordKind::PerfSample ? record.intervals.perf_ns
                                                                     : 0;
  if (weight_ns == 0 || now.preemptions <= before.preemptions || off_cpu_ns < wire::kLongWait)
    return std::nullopt;

  Record copy = record;
  Scopes& scopes = copy.context.scopes;
  const uint64_t drawn_ns = ledger.random_below(weight_ns);
  const auto has_run_too_little = [&](const Scope& scope) {
    return scope.is_slow && above(above(record.time_ns, scope.start_ns), off_cpu_ns) <= drawn_ns;
  };
  scopes.erase(std::ranges::remove_if(scopes, has_run_too_little).begin(), scopes.end());
  return copy;
}

}  // namespace nexus::collector
