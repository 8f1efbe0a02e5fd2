// A profile of CPU or wall time, with the calls that have ended meanwhile.
#pragma once

#include "collector/accounting/time_measure.h"
#include "collector/aggregate/ended_calls.h"
#include "collector/aggregate/output.h"
#include "collector/listen/window.h"

namespace nexus::collector {

class TimeWindow final : public Window {
 public:
  TimeWindow(Host& host, const SamplingStatus& status, const Query& query);

  void add(const Samples& samples, uint64_t lost) override;
  Part finish() override;

 private:
  Host& host_;
  bool is_wall_;
  FunctionChoice choice_;
  Function asked_;  // the request, as the options of a function
  Output output_;
  EndedCalls calls_;
  Part part_;
};

}  // namespace nexus::collector
