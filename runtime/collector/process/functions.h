// The annotated functions that a process has called so far, and the sampling that their options ask for.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>
#include <string>

#include "base/system.h"
#include "wire/blocks.h"
#include "wire/demand.h"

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
      function.info.wall = function.info.locks =
          static_cast<uint8_t>(function.index == wire::kWallRequestScope);
      if (listens) by_index_[function.index] = &function;
    }
  }

  // Both lists only grow.
  std::deque<Function> profiled;
  std::deque<Function> traced;

  void add_profiled(Function function) {
    const wire::FunctionInfo& info = function.info;
    period_ns_ = wire::shorter_period(period_ns_, base::kSecond / info.hz);
    if (info.wall != 0) wall_period_ns_ = wire::shorter_period(wall_period_ns_, base::kSecond / info.hz);
    follows_locks_ |= info.locks != 0;
    wants_all_threads_ |= info.all_threads != 0;
    const Function& added = profiled.emplace_back(std::move(function));
    by_index_[added.index] = &added;
  }
  // Returns null if no profiled function has this index.
  [[nodiscard]] const Function* find(uint32_t index) const {
    const auto found = by_index_.find(index);
    return found != by_index_.end() ? found->second : nullptr;
  }

  // The shortest period that any function or HTTP request asks for, or 0.
  [[nodiscard]] uint64_t period_ns() const { return wire::shorter_period(period_ns_, request_period_ns_); }
  // That of the functions with clock=wall alone.
  [[nodiscard]] uint64_t wall_period_ns() const { return wall_period_ns_; }
  [[nodiscard]] bool follows_locks() const { return follows_locks_; }
  [[nodiscard]] bool wants_all_threads() const { return wants_all_threads_ || has_request(); }
  // Whether an HTTP request wants samples now.
  [[nodiscard]] bool has_request() const { return request_period_ns_ != 0; }
  void set_request_period(uint64_t period_ns) { request_period_ns_ = period_ns; }

 private:
  absl::flat_hash_map<uint32_t, const Function*> by_index_;
  Function of_requests_[2] = {{wire::kRequestScope, {}}, {wire::kWallRequestScope, {}}};
  uint64_t period_ns_ = 0;
  uint64_t request_period_ns_ = 0;
  uint64_t wall_period_ns_ = 0;
  bool wants_all_threads_ = false;
  bool follows_locks_ = false;
};

}  // namespace nexus::collector
