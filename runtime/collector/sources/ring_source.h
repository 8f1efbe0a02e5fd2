// The main source. It reads the records that the probe and the watcher have made, and finishes their stacks.
#pragma once

#include "collector/sources/heap_rings.h"
#include "collector/sources/lock_names.h"
#include "collector/sources/source.h"
#include "collector/sources/suspensions.h"
#include "collector/unwind/stack_finisher.h"
#include "collector/watcher/looks.h"

namespace nexus::collector {

class RingSource : public Source {
 public:
  RingSource(Host& host, AddressSpace& addresses, FactsOfFiles& facts, Looks& looks)
      : host_(host),
        addresses_(addresses),
        looks_(looks),
        finisher_(addresses, facts),
        locks_(addresses),
        suspensions_(host, addresses) {}

  void read(const Turn& turn, Batch& batch) override;
  // Where the annotated functions are that samples have met since the last call.
  std::vector<AnnotatedCode> take_new_code() { return std::exchange(new_code_, {}); }

 private:
  void locate(const RawSample& raw, const Function& function, const Stack& stack,
              const wire::RecordScope& scope);
  Record convert(const RawSample& raw);

  Host& host_;
  const AddressSpace& addresses_;
  Looks& looks_;
  StackFinisher finisher_;
  LockNames locks_;
  Suspensions suspensions_;
  HeapRings heap_{host_};
  wire::WaitEnds::Reader wait_ends_;
  RawSample raw_;
  uint64_t lost_ = 0;
  absl::flat_hash_set<const Function*> located_;
  std::vector<AnnotatedCode> new_code_;
};

}  // namespace nexus::collector
