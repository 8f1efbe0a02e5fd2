// The values of a time profile: a count of samples, and nanoseconds. Counts follow time, so that a format with counts
// alone shows true shares.
#pragma once

#include <cstdint>
#include <map>
#include <random>
#include <string>

#include "collector/aggregate/measure.h"

namespace nexus::collector {

// How the process is being sampled, which holds for all of its files.
struct SamplingStatus {
  uint32_t signal = 0;
  uint64_t period_ns = 0;              // the shortest that any function asks for; 0 before the first
  uint64_t finest_period_ns = 0;       // the shortest that the machine allows, if it has a limit
  size_t stack_size_from_outside = 0;  // what a sample holds of its stack, if the process has no probe
  uint64_t in_lockstep_ns = 0;  // of threads that keep step with the tick, and that only ticks could sample
  bool is_confined = false;     // the program's seccomp filter allows no signal
  std::string why_coarse;
  std::string why_off;
};

class TimeMeasure : public Measure {
 public:
  TimeMeasure(const SamplingStatus& status, uint64_t seed) : status_(status), random_(seed) {}

  void admit(const wire::FunctionInfo& function) override;
  [[nodiscard]] Layout layout() const override;
  // A file that asks for a lower rate than another leaves most samples out, and weighs the rest the more.
  Values weigh(const Sample& sample) override;
  [[nodiscard]] Remarks remarks() const override;

 private:
  [[nodiscard]] std::string explain(Remainder remainder) const;

  const SamplingStatus& status_;
  std::mt19937_64 random_;
  uint32_t hz_ = 1;
  bool is_wall_ = false;
  int64_t uncounted_ns_[2] = {};  // running, and not

  uint64_t observations_ = 0;
  uint64_t observed_ns_ = 0;
  uint64_t total_ns_ = 0;
  uint64_t incomplete_ns_ = 0;
  uint64_t unreadable_ns_ = 0;  // the part of that for which the watcher could not even tell a pc
  std::map<Remainder, uint64_t> unsampled_ns_;
};

}  // namespace nexus::collector
