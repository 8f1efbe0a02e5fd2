// Samples the threads that block the sampling signal from outside, where perf events are allowed.
//
// Such a thread cannot list its scopes. Its stack shows whether it is inside a profiled function; whether a call is open
// on another thread is taken from the nearer of two polls of the tallies.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include <cstdint>
#include <optional>

#include "collector/sources/open_calls.h"
#include "collector/sources/outside_sampler.h"
#include "collector/sources/sampler_controller.h"
#include "collector/sources/source.h"
#include "collector/symbols/symbol_table.h"

namespace nexus::collector {

// It must be read after the ClockSource, whose polls it completes.
class BlockedThreads : public Source {
 public:
  BlockedThreads(Host& host, AddressSpace& addresses, FactsOfFiles& facts,
                 const SamplerController& controller)
      : host_(host), controller_(controller), finisher_(addresses, facts) {}

  void read(const Turn& turn, Batch& batch) override;

 private:
  struct Thread {
    const Slot* slot = nullptr;
    uint64_t turn = 0;  // the last in which the controller knew it
    uint64_t first_turn = 0;
    uint64_t cpu_seen_ns = 0;               // as its slot had it then
    std::optional<uint64_t> blocked_at_ns;  // its CPU clock, if it had the signal blocked when it was found
  };
  struct CallsAt {
    uint64_t time_ns = 0;
    OpenCalls open;
  };

  [[nodiscard]] bool blocks_signal(uint32_t tid) const;
  bool is_new_and_blocked(uint32_t tid, Thread& thread) const;
  void follow_threads(Batch& batch);
  void watch(uint32_t tid, Batch& batch);
  void release_if_unused();
  void add_samples(OutsideSampler& sampler, Batch& batch);
  [[nodiscard]] Scopes calls_around(const Record& sample, const CallsAt& later, const Slot* slot) const;
  Scopes scopes_of(const Record& sample, const CallsAt& now);
  [[nodiscard]] const Function* function_named(std::string_view symbol) const;
  const Function* function_at(const Frame& frame);

  Host& host_;
  const SamplerController& controller_;
  StackFinisher finisher_;
  std::optional<OutsideSampler> sampler_;
  uint64_t period_ns_ = 0;  // that it was asked for
  uint64_t last_used_ns_ = 0;
  bool is_refused_ = false;
  uint64_t turn_ = 0;
  absl::flat_hash_map<uint32_t, Thread> threads_;
  CallsAt last_poll_;
  absl::node_hash_map<const Binary*, SymbolTable> symbols_;
  absl::flat_hash_map<std::string, const Function*> by_symbol_;
  size_t known_functions_ = 0;
  absl::flat_hash_map<const Binary*, size_t> functions_sought_in_;
  absl::flat_hash_set<uint32_t> have_symbols_;  // the functions that a whole stack shows by name
};

}  // namespace nexus::collector
