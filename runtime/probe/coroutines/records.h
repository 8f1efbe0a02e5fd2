// The probe's records of coroutines and of their profiled calls. All come from pools, so a stale pointer is safe to follow
// as far as a lock and a serial number.
#pragma once

#include <nexus/abi.h>

#include <atomic>
#include <bit>
#include <cstdint>

#include "probe/core/thread.h"
#include "wire/coroutine.h"

namespace nexus::probe {

struct Part;

// What a co_await of several coroutines waits for. The numbers are those of NEXUS_AWAITS_FIRST and NEXUS_AWAITS_ALL.
enum class Awaits : uint8_t { Unknown, First, All };

struct PartList {
  Part* first;
  Part* last;
};

// The private side of a wire::CoroutineWait.
struct Wait : PoolItem {
  uint64_t place;
  wire::Stopwatch waited;
  Wait* next;   // in its list
  Wait* inner;  // the first of those that lie in it
  Wait* outer;  // only while it is being merged
  uint32_t depth;

  [[nodiscard]] wire::CoroutineWait& shared() const { return *reinterpret_cast<wire::CoroutineWait*>(entry); }
};

// One call of a profiled coroutine. Its lock guards it, its parts and their waits.
struct CoroutineCall : PoolItem {
  std::atomic<const Thread*> locked_by;
  bool was_sampled;
  wire::LabelsHandle labels;
  uint64_t serial;  // changes as the call ends
  const Function* function;
  uint64_t id;
  uint64_t changed_at;  // a count: its latest event
  wire::Stopwatch duration;
  wire::Stopwatch waited;  // as in wire::CoroutineCall
  uint64_t waiting_since;  // a count, at which that last started
  uint64_t busy;           // how much of it has been marked as wire::kBusyLoop
  uint32_t running;        // how many of its parts are
  uint32_t branches;       // so far
  PartList unawaited;      // the parts that no other awaits, the oldest first
  PoolItem* link;          // to its wire::CoroutineCall, or null
  wire::Tally* open_in;    // the one that has it among its open_coroutines, or null

  [[nodiscard]] wire::CoroutineCall& shared() const {
    return *reinterpret_cast<wire::CoroutineCall*>(link->entry);
  }
};

// One coroutine's place in one call. The profiled coroutine's own part is the root of a tree, in which each part has those
// that it awaits. Coroutines that the call has only created have parts outside that tree, since it may yet await them.
struct Part {
  // These two are a wire::Awaiter, which samples read without the lock.
  Part* awaiter;
  uint64_t place;

  CoroutineCall* call;  // null for an unused part
  uint64_t serial;      // the call's; if that has changed, the part is stale and in no list
  const Function* function;
  Coroutine* coroutine;

  PartList* list;  // that it is in; null for a root
  Part* previous;
  Part* next;
  PartList awaited;
  PartList created;  // by the operands of co_awaits that it has not reached yet

  Wait* waits;            // since its awaiter began to wait for it
  Wait* waiting;          // the one of them that is running
  Wait* last_ended;       // those of the awaited coroutine that is to have the present wait
  uint64_t busy_by_then;  // CoroutineCall::busy as that one ended

  uint8_t bit;  // in Coroutine::used
  Awaits awaits;
  uint32_t operand;  // in a list of created parts: the number of the co_await
  uint32_t branch;
  wire::LabelsHandle labels;  // that its scope has opened with
  bool is_inside;             // it is in the root's tree
  bool is_running;            // it counts in CoroutineCall::running, and has a scope
  // The operand has created it, but the awaiter does not hold it. It is then most likely an argument of when_all or the like.
  bool is_argument;
  bool last_was_argument;
};

// A coroutine that has a part, or that runs on top of one that has.
struct Coroutine : PoolItem {
  // It can be inside this many calls besides its own: the outermost, and the innermost others.
  static constexpr size_t kOwn = 3;

  std::atomic<uint64_t> epoch;  // changes whenever it resumes or ends
  uint32_t generation;          // of the Program
  uint8_t used;                 // a bit for each part that has a call
  bool has_run;                 // its body has, unless it is waiting at its initial suspension
  bool is_operand;              // the operand of a co_await has created it
  bool is_called;               // it runs as a part of the outer coroutine's stretch
  nexus_coroutine* state;
  uint64_t handle;
  uint64_t size;
  uint64_t opening;  // the place of its opening line

  // The stretch of another coroutine in which it has last run as a plain call, or 0.
  uint64_t host;
  // These hold while it runs. A fiber can leave stale records among the outer ones, which the first two reveal.
  Thread* thread;
  uint64_t level;
  Coroutine* outer;
  Coroutine* inner;  // only while it is interrupted
  uint64_t stretch;
  uint64_t frame;
  uint64_t code;
  uint64_t resumed_at;

  Part parts[kOwn + 1];  // the outermost call first

  [[nodiscard]] Part& own() { return parts[kOwn]; }
  [[nodiscard]] bool is_profiled() const { return used >> kOwn != 0; }
  // These two take the bits of some parts.
  [[nodiscard]] Part& outermost(unsigned bits) { return parts[std::countr_zero(bits)]; }
  static unsigned innermost(unsigned bits) { return std::bit_floor(bits); }
};

inline void drop_part(Part& part) {
  part.call = nullptr;
  part.coroutine->used &= ~part.bit;
}

// Holds the lock of a part's call.
class CallLock {
 public:
  explicit CallLock(CoroutineCall& call) : call_(call) {
    if (!try_lock()) [[unlikely]]
      wait();
  }
  ~CallLock() { call_.locked_by.store(nullptr, std::memory_order_release); }
  CallLock(const CallLock&) = delete;
  CallLock& operator=(const CallLock&) = delete;

 private:
  bool try_lock() {
    const Thread* nobody = nullptr;
    return call_.locked_by.compare_exchange_strong(nobody, current_thread, std::memory_order_acquire);
  }

  // The lock is held for nanoseconds, unless its holder has lost its core.
  [[gnu::noinline, gnu::cold]] void wait() {
    // A signal handler has jumped out of this thread's last event. The call's lists may be half changed, so all its
    // parts become stale.
    if (call_.locked_by.load(std::memory_order_relaxed) == current_thread) {
      ++call_.serial;
      return;
    }
    constexpr int kSpins = 2000;
    for (int tries = 0; call_.locked_by.load(std::memory_order_relaxed) != nullptr || !try_lock();) {
      if (tries < kSpins) ++tries;
      if (tries == kSpins) sys::sleep(sys::kMillisecond / 50);
    }
  }

  CoroutineCall& call_;
};

}  // namespace nexus::probe
