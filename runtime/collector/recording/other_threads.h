// For threads=all beside slower_than. A sample of another thread belongs to no call, so it waits here until it is known
// which slow calls were open at its time, and then the part that lies in those is kept.
#pragma once

#include <map>

#include "collector/recording/pending_calls.h"
#include "collector/samples/batch.h"

namespace nexus::collector {

class OtherThreads {
 public:
  // `choice.awaited` has the thread's own calls. If one of those is kept, the sample is that call's instead.
  void hold(Recording& recording, Selection::Choice choice, const Sample& sample, const Values& values);
  // `call` is slow, and the recording wants what other threads did during it. An open call is told of again.
  // Unless it `may_suspend`, its own thread is no other thread meanwhile.
  void note_slow(Recording& recording, const Call& call, bool may_suspend);

  [[nodiscard]] bool is_crowded() const { return held_.size() > kMostKeys || part_count_ > kMostParts; }
  // Adds what lies in slow calls, and drops what no call can claim any more. `batch` has listed the open calls, and `open`
  // has their ids. Returns how many samples had to go though an open call might yet have claimed them.
  uint64_t settle(const Batch& batch, const absl::flat_hash_set<CallId>& open, const PendingCalls& calls);

 private:
  static constexpr size_t kMostKeys = 16384;
  static constexpr size_t kMostParts = 131072;

  struct Part {
    Span span;
    uint64_t count;
    uint64_t ns;
    uint64_t observations;
    uint64_t moment_ns;  // if it is not 0, the part is one sample, which lies in a call if this moment does

    // Takes off what lies before `time_ns`.
    Part take_until(uint64_t time_ns);
  };
  // A time in which a slow call of the function was open.
  struct Stretch {
    Span span;
    uint32_t function;
  };
  using Stretches = std::vector<Stretch>;  // in order, and apart

  using SlowCalls = std::map<CallId, Span>;
  static constexpr uint32_t kAnyThread = UINT32_MAX;

  static Stretches stretches_of(const SlowCalls& calls);
  // Hands what lies in the stretches to `take`, and returns the rest.
  static std::vector<Part> take_out(const Stretches& stretches, const std::vector<Part>& parts,
                                    absl::FunctionRef<void(const Part&, const Stretch&)> take);
  static std::vector<Part> keep_in(const Stretches& stretches, const std::vector<Part>& parts,
                                   Recording& recording, RowKey key);
  uint64_t make_room();

  absl::flat_hash_map<std::tuple<Recording*, RowKey, CallIds, uint32_t>, std::vector<Part>> held_;
  size_t part_count_ = 0;
  absl::flat_hash_map<std::pair<Recording*, uint32_t>, SlowCalls>
      slow_calls_;  // by thread, and under kAnyThread
};

}  // namespace nexus::collector
