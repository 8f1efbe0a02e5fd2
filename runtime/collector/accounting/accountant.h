// Decides whose time a sample is. This is a pure function from records to samples: it reads no clock and makes no
// system call, so the same records and seed give the same samples.
//
// The law. Once a thread's accounts are closed, to the nanosecond:
//
//     its CPU clock        = running time on stacks + running time in named remainders
//     its time off the CPU = asleep or waiting for a CPU, on stacks + the same in named remainders
//
// Both sides count from the thread's first reading to its last. Time moves between threads in one way only: brief
// threads pool theirs, and the sum of those is conserved. While a profile wants all threads, the first law also holds
// for the process's CPU clock, whatever threads came and went unseen. Nothing is billed before a clock has shown it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "collector/accounting/cpu_account.h"
#include "collector/accounting/ledger.h"
#include "collector/accounting/lock_account.h"
#include "collector/accounting/off_cpu_account.h"
#include "collector/accounting/preemption.h"
#include "collector/samples/record.h"

namespace nexus::collector {

class Accountant {
 public:
  explicit Accountant(uint64_t seed) : ledger_(seed), locks_(seed) {}

  // Records should come in the order of their times. The law holds in any order.
  void add(const Record& record);
  // This also gives each record's context its time.
  void add_in_order(std::vector<Record>& records);
  // The samples that are settled by now.
  Samples take_samples() { return locks_.divide(ledger_.take_samples()); }
  // The deadlocks that the records have shown since the last call.
  std::vector<Deadlock> take_deadlocks() { return locks_.take_deadlocks(); }

 private:
  struct Accounts {
    CpuAccount cpu;
    OffCpuAccount off_cpu;
    PreemptionFilter preemption;
    Context latest;            // without a stack; what is left at the end is billed to it
    bool was_heard_of = true;  // since the last census
    std::optional<uint64_t> stopped_at_ns = std::nullopt;
    uint64_t sampled_at_ns = UINT64_MAX;
  };

  void place_in_time(Record& record);
  void add_of_thread(const Record& record);
  void extend_sleeps();
  void take_census(const Record& census);
  void close(Accounts& accounts, uint64_t time_ns);

  Ledger ledger_;
  LockAccount locks_;
  std::map<uint32_t, Accounts> threads_;
  uint64_t thread_clocks_ns_ = 0;  // the sum of the last readings of all threads that have had an account
  // The process's CPU clock less that sum, as far as it has been billed. Set while all threads are counted.
  std::optional<int64_t> unknown_threads_ns_;
  std::map<Owners, uint64_t>
      polls_of_calls_;              // how often each set of functions was found open since the last census
  uint64_t still_until_ns_ = 0;     // no thread has run from its last look until then
  uint64_t extended_until_ns_ = 0;  // the accounts know that until then
};

}  // namespace nexus::collector
