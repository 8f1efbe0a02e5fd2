// A tick is also what takes a thread's core away, so the calls that ticks meet are the ones that turn out slow. Such a
// sample is no random draw from the slow calls, and must not bring them a whole tick of running time.
#pragma once

#include <cstdint>
#include <optional>

#include "collector/accounting/ledger.h"
#include "collector/samples/record.h"

namespace nexus::collector {

class PreemptionFilter {
 public:
  // Takes each of a thread's own records. If one is a sample that ends a long wait for a CPU, each slow call keeps
  // it only as often as the call's own running time warrants, and the result is a copy without the others.
  std::optional<Record> apply(const Record& record, Ledger& ledger);

 private:
  // Of the last record that counted the thread's switches.
  uint64_t time_ns_ = 0;
  wire::Readings readings_;
};

}  // namespace nexus::collector
