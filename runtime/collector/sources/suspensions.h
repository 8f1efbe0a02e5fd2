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
#include "collector/unwind/address_space.h"

namespace nexus::collector {

class Suspensions {
 public:
  Suspensions(Host& host, AddressSpace& addresses) : host_(host), addresses_(addresses) {}

  void read(const Turn& turn, Batch& batch);

 private:
  // What has been passed on of one entry.
  struct Billed {
    uint64_t call = 0;
    uint64_t counts = 0;
    uint64_t until = 0;  // the count at which that was
  };
  // A function, the call if the function has slower_than, an address and a thread.
  using Key = std::tuple<const Function*, uint64_t, uint64_t, uint32_t, wire::LabelSetId>;

  // Of the reading before and of this one, and the latter by the clock that stands still while nothing is sampled.
  struct Counts {
    uint64_t earlier, now, sampled_now;
  };

  bool counts_waits();
  void read_tables(bool bills_open_calls, Samples& samples);
  void bill_new_waits(const CoroutineEntry& entry, Billed& billed, Counts at, Samples& samples);
  void bill(const CoroutineEntry& entry, uint64_t counts, Span span, Samples& samples);
  std::shared_ptr<const Stack> stack_at(uint64_t address);

  Host& host_;
  AddressSpace& addresses_;
  std::vector<std::vector<Billed>> billed_;  // by table and entry
  size_t entry_count_ = 0;
  size_t known_functions_ = 0;
  bool counts_waits_ = false;
  uint64_t next_reading_ns_ = 0;
  uint64_t next_open_calls_ns_ = 0;
  uint64_t read_at_ = 0;  // a count
  std::optional<uint64_t> exit_count_;
  // These two last for one reading.
  absl::flat_hash_map<Key, size_t> places_;
  absl::flat_hash_map<uint64_t, std::shared_ptr<const Stack>> stacks_;
};

}  // namespace nexus::collector
