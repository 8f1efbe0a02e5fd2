// What recordings add up: a span of time, a stack, labels and values.
#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "collector/samples/call.h"
#include "collector/samples/lock_wait.h"
#include "collector/samples/stack.h"
#include "collector/samples/values.h"
#include "profile/profile.h"
#include "wire/record.h"

namespace nexus::collector {

using Labels = std::vector<profile::Label>;

// A profiled call that wants to know what a thread does.
struct Scope {
  uint32_t function = 0;
  wire::Relation relation = wire::Relation::Inside;
  bool is_slow = false;       // the call has reached slower_than
  bool counts_waits = false;  // its function has clock=wall
  uint64_t call = 0;
  uint64_t start_ns = 0;                   // by the clock of Record::time_ns; 0 if it is not known
  std::shared_ptr<const Labels> labels{};  // that the program has given the call; null for none

  bool operator==(const Scope&) const = default;
  [[nodiscard]] CallId id() const { return {function, call}; }
  // To a thread, each stretch of a coroutine is a call of its own.
  [[nodiscard]] bool is_same_call(const Scope& other) const {
    return function == other.function && relation == other.relation && call == other.call &&
           (start_ns == other.start_ns || start_ns == 0 || other.start_ns == 0);
  }
};
// Innermost first, and Inside before Carried before Other.
using Scopes = absl::InlinedVector<Scope, 2>;

// Where a thread was, and for whom it worked.
struct Context {
  uint32_t tid = 0;  // 0 for time that is no single thread's
  std::string thread;
  Scopes scopes;
  std::shared_ptr<const Stack> stack;  // null if none was taken
  LockWait wait{};                     // that the stack ends in
  Labels labels{};                     // whatever else the source knows; recordings pass them on
  uint64_t time_ns = 0;                // when the thread was seen so; of a wait, until when it has lasted
  Span around{};                       // the longest stretch for which a sample of running time can stand
};

enum class Activity : uint8_t { Running, Asleep, WaitingForCpu, Suspended, Allocating, Counting };

// Why time is on no stack.
enum class Remainder : uint8_t {
  None,
  // No file shows these two.
  Unwanted,   // it lies outside every scope or before the window, or is Nexus's own start
  TooLittle,  // it is less than one sample can tell
  // These two are shown as [loading] and [lost], and the rest as [unsampled].
  Loading,  // of the program and its libraries, before the runtime was there
  Lost,
  SignalBlocked,
  SignalTaken,     // the program handles the sampling signal, or consumes it
  NoSignal,        // none came, for no reason that is known
  BriefThreads,    // the threads ended or went to sleep before enough of them were sampled
  UnseenSleep,     // the watcher did not look during the sleep
  BeforeTakeover,  // a child of fork had no collector yet
  Kernel,          // a thread that is sampled from outside was in the kernel, which may not be sampled
  OtherCpu,        // such a thread ran on a CPU that had no ring yet
  Throttled,       // the kernel held back such a thread's samples
  UnseenHolder,    // of the stack below [held by] only: the holder ran, and took no sample with the lock held
  UnseenWaker,     // of the stack below [woken by] only: no sample tells of that part of the waker's time
};

// Where `ns` of running time lie that were billed to the context: on both sides of the moment, as far as there is room.
inline Span span_of_running(const Context& context, uint64_t ns) {
  const uint64_t until_ns =
      std::min(context.time_ns + (ns / 2), std::max(context.around.until_ns, context.time_ns));
  return {std::max(until_ns - std::min(until_ns, ns), context.around.from_ns), until_ns};
}

struct Sample {
  Context context;
  Activity activity = Activity::Running;
  Remainder remainder = Remainder::None;
  Values values{};
  uint64_t observations = 0;                       // how many interruptions of the thread it stands on
  std::shared_ptr<const Contention> contention{};  // of a wait for a lock
  Span span{};
};

constexpr bool is_shown(Remainder remainder) {
  return remainder != Remainder::Unwanted && remainder != Remainder::TooLittle;
}

// For a remainder, a stack that has only the root that names it.
inline SharedStack stack_of(const Sample& sample) {
  if (sample.context.stack != nullptr) return SharedStack(sample.context.stack);
  const Stack::Root root = sample.remainder == Remainder::Loading  ? Stack::Root::Loading
                           : sample.remainder == Remainder::Kernel ? Stack::Root::UnsampledKernel
                           : sample.remainder == Remainder::Lost   ? Stack::Root::Lost
                                                                   : Stack::Root::Unsampled;
  return SharedStack(std::make_shared<const Stack>(Stack{{}, root}));
}

using Samples = std::vector<Sample>;

}  // namespace nexus::collector
