// Adds up what a family's processes have for one request, and makes the reply of it.
#pragma once

#include <absl/container/node_hash_map.h>

#include <cstdint>
#include <optional>
#include <string>

#include "collector/aggregate/delta.h"
#include "collector/listen/query.h"
#include "collector/symbols/symbolizer.h"
#include "profile/merger.h"

namespace nexus::collector {

// One process's share. It may outlive the session, so its delta points to copies of the functions.
struct Part {
  enum class Outcome : uint8_t {
    Recorded,
    NoMatch,  // nothing in this process is what was asked for
    Missing,  // the process could not be recorded
    Refused,  // the whole request fails
  };
  Outcome outcome = Outcome::Recorded;
  std::string cause{};

  uint32_t pid = 0;
  const Binary* main_binary = nullptr;
  Delta delta{};
  absl::node_hash_map<const Function*, Function> functions{};
  std::string trace{};

  const Function* copy_of(const Function& function) {
    return &functions.try_emplace(&function, function).first->second;
  }
};

struct Reply {
  int status;
  std::string type;
  std::string body;
  std::string file_name{};  // under which a browser is to save it

  static Reply error(int status, const std::string& cause);
};

class Answer {
 public:
  Answer(Query query, Symbolizer& symbolizer) : query_(std::move(query)), symbolizer_(symbolizer) {}

  void add(Part& part);
  // It counts only beside a process that is still there.
  void add_of_ended_processes(Part part) { ended_ = std::move(part); }
  Reply finish() &&;

 private:
  void add_profile(Part& part);
  Reply finish_profile() &&;

  Query query_;
  Symbolizer& symbolizer_;
  bool has_recording_ = false;
  std::string refusal_;
  std::string no_match_;
  std::string missing_;
  size_t missing_processes_ = 0;

  std::optional<Part> ended_;
  profile::Merger sum_;
  Remarks remarks_;  // of the first process
  int64_t end_ns_ = 0;
  std::string trace_;
};

}  // namespace nexus::collector
