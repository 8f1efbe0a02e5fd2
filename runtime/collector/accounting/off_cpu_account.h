// One thread's time off the CPU, for clock=wall. That is the wall clock less the thread's CPU clock, so any two
// records tell how much of it lies between them. The records at either end tell whose it is:
//
//   - The watcher's looks show where the thread sleeps, and that it waits for a CPU.
//   - Nobody can see the stack of a thread that waits for a CPU. It is taken from the thread's next own record.
//   - The thread's own records count its sleeps. Without one, all of the time was a wait for a CPU.
//   - A sleep that is shorter than a round, and was seen, stands for those like it that no look met.
//   - If the watcher was held up for long, and the thread slept more than once meanwhile, the time is no sleep's.
//   - The start of a call bounds how much of the time can be that call's.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "collector/accounting/ledger.h"
#include "collector/samples/record.h"

namespace nexus::collector {

class OffCpuAccount {
 public:
  void add(const Record& record, Ledger& ledger);
  // The thread has not run from its last look until `time_ns`.
  void sleep_on(uint64_t time_ns, Ledger& ledger);
  // Bills the sleep that is under way, as far as it has been seen.
  void flush(Ledger& ledger);
  // Bills all that is held. A sleep that is under way is taken to last until `time_ns`, if the next look was not yet due.
  void close(uint64_t time_ns, Ledger& ledger);
  // When the thread has most likely ended, if it is found gone at `time_ns`.
  [[nodiscard]] uint64_t likely_end_ns(uint64_t time_ns) const;

 private:
  // What has happened between the record before and this one.
  struct Step {
    const Record& record;
    Context context;                           // with the scopes that count waits
    absl::InlinedVector<uint64_t, 2> ages_ns;  // of each scope that is new since; UINT64_MAX for the others
    uint64_t elapsed_ns;
    uint64_t ran_ns;
    uint64_t off_ns;  // not given out yet
    uint64_t usual_look_ns = 0;
    uint64_t sleeps = 0;  // that lie in the step, wholly or in part

    // The part of `off_ns` that must lie in the newest scope.
    [[nodiscard]] uint64_t least_in_new_scope() const;
    // How much of `ns` may go to a sleep at one end of the step, if the next look was due after `gap_ns`.
    [[nodiscard]] uint64_t known_part(uint64_t ns, uint64_t gap_ns) const;
  };

  // A look that found the thread off the CPU.
  struct Observation {
    Context context;
    Activity activity;
    uint64_t since_ns;
    uint64_t look_ns;
    uint64_t billed_ns;   // since the thread last ran
    uint64_t due_ns = 0;  // more of the same sleep, which is billed in fewer and larger parts
  };

  // Time off the CPU that is known to lie in these calls, and waits for a later record to give it a stack.
  struct Held {
    Context context;
    uint64_t waiting_ns = 0;       // for a CPU
    uint64_t undecided_ns = 0;     // since the thread last counted its sleeps
    uint64_t unseen_ns = 0;        // there was a sleep in it that no look met
    uint64_t unseen_until_ns = 0;  // when the latest part of that ended
  };

  // A look stands for one round of the watcher. If the sleep that it met was shorter, this is the rest of that round, which
  // the same stack may get from sleeps that no look met.
  struct Claim {
    Context context;
    uint64_t ns;
  };

  void add_running_looks(const Record& next, Ledger& ledger);
  void add_exact(const Record& record, Ledger& ledger);
  bool extend_sleep(const Record& record, Ledger& ledger);
  void add_to_sleep(Observation& observation, uint64_t ns, uint64_t time_ns, Ledger& ledger);
  uint64_t advance_clock(const Record& record);
  uint64_t count_sleeps(const Record& record);
  Step advance(const Record& record);
  [[nodiscard]] uint64_t age_of(const Scope& scope, const Record& record) const;
  void end_observation(Observation& observation, Step& step, Ledger& ledger);
  uint64_t borrow(uint64_t wanted_ns, const Step& step);
  uint64_t divide_among_scopes(Step& step);
  void decide(const wire::Readings& readings);
  void begin_observation(const Step& step, uint64_t new_ns, const std::optional<Observation>& earlier,
                         Ledger& ledger);
  void release(const Step& step, Ledger& ledger);
  void pay_claims(Held& held, Ledger& ledger);
  void bill_without_observation(Held& held, Ledger& ledger);
  [[nodiscard]] uint64_t unwatched_ns(uint64_t time_ns) const;
  Held& held_for(const Context& context);

  uint64_t time_ns_ = 0;  // of the last record; 0 before the first
  uint64_t cpu_ns_ = 0;
  int64_t clock_ns_ = 0;  // the highest reading of the wall clock less the CPU clock
  int64_t first_clock_ns_ = 0;
  uint64_t look_ns_ = 0;
  Scopes scopes_;
  wire::Readings switches_;  // as the thread itself has last read them
  uint64_t sleeps_ = wire::kUnread;
  std::optional<Observation> observation_;
  std::vector<Record> running_looks_;  // they wait for an exact reading of the clock
  Scopes observed_scopes_;             // all that the observation's record had
  std::vector<Held> held_;
  std::vector<Claim> claims_;
  Context last_asleep_;
  Context last_running_;
};

}  // namespace nexus::collector
