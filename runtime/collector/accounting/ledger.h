// Where the accounts of all threads put the time that they have explained. It also has the pools of brief threads.
#pragma once

#include <cstdint>
#include <map>
#include <random>

#include "collector/accounting/pool.h"
#include "collector/samples/record.h"
#include "wire/header.h"

namespace nexus::collector {

class Ledger {
 public:
  explicit Ledger(uint64_t seed) : random_(seed) {}

  // Each record is told here before any account gets it.
  void note(const Record& record) {
    time_ns_ = record.time_ns;
    if (record.intervals.tick_ns != 0) tick_ns_ = record.intervals.tick_ns;
  }
  // The CPU time between two ticks of a thread.
  [[nodiscard]] uint64_t tick_ns() const { return tick_ns_; }
  // The longest that chance alone keeps a thread from being signalled.
  [[nodiscard]] uint64_t patience_ns() const { return wire::kPatientTicks * tick_ns_; }
  uint64_t random_below(uint64_t limit) { return random_() % limit; }

  // Puts time on the context's stack.
  void bill(const Context& context, Activity activity, uint64_t ns, uint64_t observations = 0);
  // Records time that is on no stack, with the reason.
  void write_off(const Context& context, Activity activity, Remainder remainder, uint64_t ns);
  Samples take_samples();

  // Samples may share a pool only if they had the same chance to be taken, and cannot be told apart in any other way.
  // These threads were sampled once, when the collector found them. The time of those that it never found goes here too.
  Pool& found_threads() { return found_threads_; }
  // These sampled themselves. `inside` names the calls that they are known to have been in all along.
  Pool& armed_threads(const Owners& inside) { return armed_threads_[inside]; }
  void pay_pools(uint64_t time_ns, Pool::Occasion occasion);

 private:
  std::mt19937_64 random_;
  uint64_t tick_ns_ = 4'000'000;
  uint64_t time_ns_ = 0;
  Samples samples_;
  Pool found_threads_{Pool::Kind::Found};
  std::map<Owners, Pool> armed_threads_;
};

}  // namespace nexus::collector
