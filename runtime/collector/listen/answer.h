// Adds up what a family's processes have for one request, and makes the reply of it.
#pragma once

#include "collector/listen/query.h"
#include "collector/recording/recording.h"
#include "collector/symbols/symbolizer.h"
#include "profile/merger.h"

namespace nexus::collector {

// One process's share of an answer.
struct Part {
  enum class Outcome : uint8_t {
    Recorded,
    NoMatch,  // nothing in this process is what was asked for
    Missing,  // the process could not be recorded
    Refused,  // the whole request fails
  };
  Outcome outcome = Outcome::Recorded;
  std::string cause{};

  const Binary* main_binary = nullptr;
  Snapshot snapshot{};
  std::string trace{};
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
  // What ended processes have allocated counts only beside a process that is still there.
  void add_of_ended_processes(SumTable allocated) { of_ended_ = std::move(allocated); }
  Reply finish() &&;

 private:
  void add_profile(const Binary* main_binary, Snapshot snapshot);
  Reply finish_profile() &&;

  Query query_;
  Symbolizer& symbolizer_;
  bool has_recording_ = false;
  std::string refusal_;
  std::string no_match_;
  std::string missing_;
  size_t missing_processes_ = 0;

  SumTable of_ended_;
  profile::Merger sum_{true, true};
  Remarks remarks_;  // of the first process
  int64_t end_ns_ = 0;
  std::string trace_;
};

}  // namespace nexus::collector
