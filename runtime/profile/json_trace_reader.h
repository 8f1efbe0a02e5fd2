// Reads the .json traces that Nexus writes, however a tool or an editor has laid them out since.
#pragma once

#include <absl/status/statusor.h>

#include <deque>
#include <map>
#include <string>
#include <string_view>

#include "profile/interner.h"
#include "profile/reading.h"
#include "profile/trace_log_reader.h"

namespace llvm::json {
class Object;
}

namespace nexus::profile {

bool looks_like_json_trace(std::string_view head);

// A whole file would take ten times its size as a tree of values. So this only finds where each event begins and
// ends, and hands it to the JSON parser alone.
class JsonTraceReader {
 public:
  explicit JsonTraceReader(const TracePart& part = {}) : trace_(part) {}
  // Takes the next piece of the text, which may end anywhere.
  absl::Status feed(std::string_view text);
  absl::StatusOr<Reading> finish();

 private:
  struct Slice {
    int64_t start_ns = 0;
    int64_t end_ns = 0;
    int64_t earlier_ns = -1;  // if the event has none
    uint32_t name = 0;
    uint32_t order = 0;  // in the file
    bool suspends = false;
  };

  void refuse(const std::string& cause);
  void scan(char c);
  void scan_outside_string(char c);
  void read_object();
  void read_event(const llvm::json::Object& event);
  void replay(uint32_t tid, std::deque<Slice>& slices);

  absl::Status status_;
  size_t depth_ = 0;
  bool in_string_ = false;
  bool after_backslash_ = false;
  std::string key_;          // the latest string of the outermost object
  std::string object_;       // an event, or the value of "otherData", as far as it has come
  size_t object_depth_ = 0;  // outside of which that object lies; 0 between objects
  bool callers_first_ = false;
  Interner names_;
  std::map<uint32_t, std::deque<Slice>> slices_;  // by thread
  MemoryBudget budget_;
  TraceLogReader trace_;
};

}  // namespace nexus::profile
