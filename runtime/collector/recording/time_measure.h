// Turns the time of one recording into counts of samples, and notes what was wrong with the sampling. Counts follow time, so
// that a format with counts alone shows true shares.
#pragma once

#include <cstdint>
#include <map>
#include <random>
#include <string>

#include "base/system.h"
#include "collector/samples/sample.h"
#include "collector/samples/sampling_status.h"

namespace nexus::collector {

// What a user should know of how a profile was sampled. Each text has a cause and, where there is one, a remedy.
struct Remarks {
  uint64_t rate_hz = 0;
  std::vector<std::string> notes;
  std::string why_unsampled;
  std::string why_incomplete;
};

class TimeMeasure {
 public:
  TimeMeasure(const SamplingStatus& status, uint64_t seed) : status_(status), random_(seed) {}

  // The highest rate that is asked for counts.
  void ask_for(uint32_t hz) { hz_ = std::max(hz_, hz); }
  [[nodiscard]] uint64_t period_ns() const { return base::kSecond / hz_; }
  // Sets the count and the time in `values`, which has the part of the sample that the recording wants. A recording that asks for a
  // lower rate than another leaves most samples out, and weighs the rest the more.
  void weigh(const Sample& sample, Values& values);
  // Tells of a wait that goes on with the stacks of other threads.
  void note_chain(const Contention& contention, uint64_t ns);
  // Tells of running time on a stack that the recording has kept.
  void count_kept(uint64_t observations, uint64_t ns);
  [[nodiscard]] Remarks remarks() const;

 private:
  struct Observed {
    uint64_t count = 0;
    uint64_t ns = 0;
  };

  void add_rate(Remarks& remarks) const;
  [[nodiscard]] std::string explain(Remainder remainder) const;

  const SamplingStatus& status_;
  std::mt19937_64 random_;
  uint32_t hz_ = 1;
  int64_t uncounted_ns_[2] = {};  // running, and not

  std::map<uint64_t, Observed> observed_;  // by the period that was aimed at, which hz=auto changes
  uint64_t total_ns_ = 0;
  uint64_t incomplete_ns_ = 0;
  uint64_t unreadable_ns_ = 0;  // the part of that for which the watcher could not even tell a pc
  std::map<Remainder, uint64_t> unsampled_ns_;
};

}  // namespace nexus::collector
