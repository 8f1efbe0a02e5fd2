// The annotated functions that a process has called so far, and the sampling that their options ask for.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>
#include <string>

#include "collector/process/rates.h"
#include "wire/blocks.h"
#include "wire/demand.h"
#include "wire/waits.h"

namespace nexus::collector {

struct Function {
  uint32_t index;
  wire::FunctionInfo info;
  std::string name{};
  std::string symbol{};
  std::string file{};    // the pattern of its profile's name
  std::string source{};  // the file that defines it, if it is local to that
};

class Functions {
 public:
  // With `listen`, records also have scopes that stand for HTTP requests. Their functions are in neither list.
  explicit Functions(bool listens) {
    for (Function& function : of_requests_) {
      function.info.wall = function.info.locks = function.info.waits =
          static_cast<uint8_t>(function.index == wire::kWallRequestScope);
      if (listens) by_index_[function.index] = &function;
    }
    of_wakers_.info.wall = 1;
    by_index_[wire::kWakerScope] = &of_wakers_;
  }

  // Both lists only grow.
  std::deque<Function> profiled;
  std::deque<Function> traced;

  void add_profiled(Function function) {
    const wire::FunctionInfo& info = function.info;
    const options::Rate rate{info.hz, info.has_auto_rate != 0};
    rates_.ask(rate, info.slower_than_ns);
    if (info.wall != 0) wall_rates_.ask(rate, info.slower_than_ns);
    if (info.first_of_file == function.index) note_new_recording(rate);
    follows_locks_ |= info.locks != 0;
    follows_waits_ |= info.waits != 0;
    wants_all_threads_ |= info.all_threads != 0 || info.waits != 0;
    const Function& added = profiled.emplace_back(std::move(function));
    by_index_[added.index] = &added;
  }
  // Returns null if no profiled function has this index.
  [[nodiscard]] const Function* find(uint32_t index) const {
    const auto found = by_index_.find(index);
    return found != by_index_.end() ? found->second : nullptr;
  }

  // What the functions and the open HTTP requests ask for, and what those of them that count waits do.
  [[nodiscard]] Rates rates() const { return rates_.with(request_rates_); }
  [[nodiscard]] Rates wall_rates() const { return wall_rates_.with(wall_request_rates_); }
  // The shortest period that the functions with clock=wall may need, or 0.
  [[nodiscard]] uint64_t wall_period_ns() const { return wall_rates_.shortest_period_ns(); }
  // Each file or request with hz=auto begins at the highest rate.
  void note_new_recording(options::Rate rate) { auto_recordings_ += rate.is_auto ? 1 : 0; }
  [[nodiscard]] uint64_t auto_recordings() const { return auto_recordings_; }
  [[nodiscard]] bool follows_locks() const { return follows_locks_; }
  [[nodiscard]] bool follows_waits() const { return follows_waits_; }
  [[nodiscard]] bool wants_all_threads() const { return wants_all_threads_ || has_request(); }
  // Whether an HTTP request wants samples now.
  [[nodiscard]] bool has_request() const { return request_rates_.shortest_period_ns() != 0; }
  void set_request_rates(const Rates& rates, const Rates& wall_rates) {
    request_rates_ = rates;
    wall_request_rates_ = wall_rates;
  }

 private:
  absl::flat_hash_map<uint32_t, const Function*> by_index_;
  Function of_requests_[2] = {{wire::kRequestScope, {}}, {wire::kWallRequestScope, {}}};
  Function of_wakers_{wire::kWakerScope, {}};
  Rates rates_;
  Rates wall_rates_;
  Rates request_rates_;
  Rates wall_request_rates_;
  uint64_t auto_recordings_ = 0;
  bool wants_all_threads_ = false;
  bool follows_locks_ = false;
  bool follows_waits_ = false;
};

}  // namespace nexus::collector
