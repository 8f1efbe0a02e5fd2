// One profile file's samples since its last write, and its running totals.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "collector/aggregate/delta.h"

namespace nexus::collector {

// What holds for all files.
struct Circumstances {
  uint64_t fastest_period_ns = 0;  // at which threads are sampled
  uint64_t finest_period_ns = 0;   // that the machine allows
  std::string why_coarse;
  std::string why_unsampled;
  std::string why_off;
};

class Output {
 public:
  Output(OutputSpec spec, const Circumstances& circumstances)
      : spec_(std::move(spec)), circumstances_(circumstances) {}

  [[nodiscard]] const OutputSpec& spec() const { return spec_; }
  std::vector<const Function*> functions;

  // Counts follow time, so that a format with counts alone shows true shares. A file that asks for a lower rate
  // than another gets no weight for most samples.
  Weight weigh(bool blocked, bool unsampled, uint64_t ns, uint64_t looks);
  void add(SampleKey key, Weight weight);
  void add_lost(uint64_t count);

  // Without its index and its calls.
  Delta take_delta();

 private:
  void limit_threads(SampleKey& key, uint64_t ns);
  [[nodiscard]] uint64_t rate_hz() const;
  [[nodiscard]] std::vector<std::string> notes() const;

  OutputSpec spec_;
  const Circumstances& circumstances_;
  absl::flat_hash_map<SampleKey, Weight> new_samples_;
  bool changed_ = false;
  int64_t uncounted_ns_[2] = {};  // running and blocked
  std::mt19937_64 random_{spec_.started_ns};

  absl::flat_hash_set<std::pair<uint32_t, std::string>> threads_;
  absl::flat_hash_set<std::string> thread_names_;
  absl::flat_hash_map<uint32_t, uint64_t> newcomers_ns_;

  uint64_t looks_ = 0;
  uint64_t looked_at_ns_ = 0;
  uint64_t total_ns_ = 0;
  uint64_t other_ns_ = 0;
  uint64_t unsampled_ns_ = 0;
  uint64_t lost_ = 0;
};

}  // namespace nexus::collector
