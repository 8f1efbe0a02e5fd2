// A process's way from sources to recordings: records are put in order, accounted, and handed to the recorder.
#pragma once

#include "collector/accounting/accountant.h"
#include "collector/recording/recorder.h"
#include "collector/sources/source.h"

namespace nexus::collector {

class Pipeline {
 public:
  // The sources are read in this order. One that marks an end must come before those whose records it ends.
  Pipeline(std::vector<Source*> sources, Recorder& recorder, uint64_t seed)
      : sources_(std::move(sources)), recorder_(recorder), accountant_(seed) {}

  // `before_recording` runs once the sources have been read, and so have told of all functions that they name.
  void take_in(Turn turn, absl::FunctionRef<void(const Batch&)> before_recording = [](const Batch&) {});

 private:
  std::vector<Source*> sources_;
  Recorder& recorder_;
  Accountant accountant_;
  std::vector<Record> records_;  // only its room is kept
};

}  // namespace nexus::collector
