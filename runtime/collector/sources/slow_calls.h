// The records of calls with slower_than. The probe sends one as a slow call ends, and nothing for a fast one.
#pragma once

#include "collector/process/host.h"
#include "collector/sources/source.h"

namespace nexus::collector {

class SlowCalls : public Source {
 public:
  explicit SlowCalls(Host& host) : host_(host) {}

  void read(const Turn& turn, Batch& batch) override;

 private:
  void list_open_calls(std::vector<Call>& calls);

  Host& host_;
  uint64_t lost_ = 0;
};

}  // namespace nexus::collector
