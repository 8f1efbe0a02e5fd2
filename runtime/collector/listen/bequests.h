// What a family's ended processes have allocated. Scrapers take differences of the totals in `heap`, so these must not fall.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "collector/aggregate/heap_ledger.h"
#include "collector/listen/answer.h"

namespace nexus::collector {

class Bequests {
 public:
  // The profiled calls that a thread was in, by name and the innermost first.
  using Calls = std::vector<std::pair<std::string, wire::Relation>>;
  using Amounts = absl::flat_hash_map<SampleKey, HeapAmount>;

  void add(const Calls& calls, const Amounts& amounts);
  void add(const Bequests& more);
  // For a request with that `function`, which may be empty. The part must not outlive this object.
  Part part_for(const std::string& glob);

 private:
  std::map<Calls, Amounts> allocated_;
  std::map<std::string, Function> functions_;
};

}  // namespace nexus::collector
