// Memory for requests: what is allocated in a window, and what is in use now.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "collector/accounting/pool.h"
#include "collector/aggregate/live_blocks.h"
#include "collector/listen/bequests.h"
#include "collector/listen/window.h"
#include "collector/samples/heap_event.h"

namespace nexus::collector {

class HeapWindows {
 public:
  explicit HeapWindows(const Host& host) : host_(host) {}

  // Takes every event of the process, also between requests.
  void add(const std::vector<HeapEvent>& events);

  // Neither window may outlive this object.
  std::unique_ptr<Window> open_allocations(const Query& query);
  std::unique_ptr<Window> open_in_use(const Query& query);
  Bequests bequest();

 private:
  class Allocations;
  class InUse;

  // What has been allocated since the start inside one set of calls, which later requests choose from.
  struct Book {
    HeapLedger ledger;
    Bequests::Amounts allocated;

    // Brings `allocated` up to date, and returns the rest of what the ledger has.
    Delta settle();
  };
  void keep_in_use(const HeapEvent& event);

  const Host& host_;
  LiveBlocks blocks_;
  std::map<Owners, Book> books_;
  std::vector<Allocations*> open_;
};

}  // namespace nexus::collector
