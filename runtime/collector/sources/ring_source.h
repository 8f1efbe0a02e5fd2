// The records that the probe puts into its rings: those of the threads' own signals and calls, and the watcher's.
#pragma once

#include "collector/sources/source.h"
#include "collector/unwind/stack_finisher.h"

namespace nexus::collector {

class RingSource : public Source {
 public:
  RingSource(Host& host, AddressSpace& addresses) : host_(host), finisher_(host, addresses) {}

  void read(const Turn& turn, Batch& batch) override;

 private:
  Record convert(const RawSample& raw);

  Host& host_;
  StackFinisher finisher_;
  RawSample raw_;
  uint64_t lost_ = 0;
};

}  // namespace nexus::collector
