// Memory for requests: what is allocated in a window, and what is in use now.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <memory>
#include <vector>

#include "collector/accounting/pool.h"
#include "collector/aggregate/live_blocks.h"
#include "collector/heap_event.h"
#include "collector/listen/window.h"

namespace nexus::collector {

class HeapWindows {
 public:
  explicit HeapWindows(const Host& host) : host_(host) {}

  // Takes every event of the process, also between requests.
  void add(const std::vector<HeapEvent>& events);

  // Neither window may outlive this object.
  std::unique_ptr<Window> open_allocations(const Query& query);
  std::unique_ptr<Window> open_in_use(const Query& query);

 private:
  class Allocations;
  class InUse;

  // What has been allocated since the start inside one set of calls, which later requests choose from.
  struct Book {
    HeapLedger ledger;
    absl::flat_hash_map<SampleKey, HeapAmount> allocated;
  };
  void keep_in_use(const HeapEvent& event);

  const Host& host_;
  LiveBlocks blocks_;
  std::map<Owners, Book> books_;
  std::vector<Allocations*> open_;
};

}  // namespace nexus::collector
