// Makes samples of the time that coroutines with clock=wall wait at co_await. The probe measures it exactly and it is on no thread's
// clock, so it needs no accounting.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <tuple>
#include <vector>

#include "collector/process/open_coroutines.h"
#include "collector/sources/source.h"
#include "collector/sources/wait_tree.h"
#include "collector/unwind/address_space.h"

namespace nexus::collector {

class Suspensions {
 public:
  Suspensions(Host& host, AddressSpace& addresses) : host_(host), addresses_(addresses) {}

  void read(const Turn& turn, Batch& batch);

 private:
  // What has been passed on of a call that is open.
  struct Billed {
    uint64_t counts = 0;
    uint64_t until = 0;  // the count at which that was
    absl::flat_hash_map<AwaitPath, uint64_t> paths{};
  };
  // The number of a call's entry, and its id.
  using EntryId = std::pair<uint32_t, uint64_t>;
  struct DueCall {
    CoroutineEntry entry;
    wire::CoroutineCall* shared;
    uint64_t waited;
  };
  struct Reading {
    uint64_t now;  // a count
    bool bills_open_calls;
    bool flushes;
  };
  // A function, the call if the function has slower_than, a thread and labels.
  using Key = std::tuple<const Function*, uint64_t, uint32_t, wire::LabelSetId, AwaitPath>;

  bool counts_waits();
  // The calls that have ended and are kept, and those open ones that are, by their numbers.
  std::vector<DueCall> find_due_calls(const Reading& reading);
  // It frees the waits of the calls that have ended.
  std::vector<CoroutineWait> take_waits(const std::vector<DueCall>& calls);
  void bill_new_waits(const DueCall& call, const WaitTimes& times, const Reading& reading, Samples& samples);
  void bill(const CoroutineEntry& entry, const AwaitPath& path, uint64_t counts, Span span, Samples& samples);
  std::shared_ptr<const Stack> stack_of_path(const AwaitPath& path);

  Host& host_;
  AddressSpace& addresses_;
  absl::flat_hash_map<EntryId, Billed> billed_;
  size_t known_tables_ = 0;
  size_t known_functions_ = 0;
  bool counts_waits_ = false;
  uint64_t next_reading_ns_ = 0;
  uint64_t next_open_calls_ns_ = 0;
  std::optional<uint64_t> exit_count_;
  // These two last for one reading.
  absl::flat_hash_map<Key, size_t> places_;
  absl::flat_hash_map<AwaitPath, std::shared_ptr<const Stack>> stacks_;
};

}  // namespace nexus::collector
