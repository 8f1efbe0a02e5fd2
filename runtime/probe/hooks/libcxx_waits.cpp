#include "probe/hooks/libcxx_waits.h"

#include <array>
#include <utility>

#include "probe/hooks/marked_wait.h"
#include "probe/modules/namespaces.h"

namespace nexus::probe {
namespace {

// It returns true to the thread that arrives last.
constexpr const char* kArriveAtBarrier =
    "_ZNSt3__131__arrive_barrier_algorithm_baseEPNS_24__barrier_algorithm_baseEh";
constinit bool (*original_arrive)(uint64_t, uint8_t);
constinit int (*original_nanosleep)(const timespec*, timespec*);

constinit uint64_t libcxx_code_start = 0;
constinit uint64_t libcxx_code_size = 0;

struct PausedWait {
  uint64_t address;
  uint64_t start;
  uint64_t paused_at;  // a count
};
NEXUS_THREAD_LOCAL PausedWait paused_wait;

// A barrier at which the thread has arrived, and that still lacks others.
struct Arrival {
  uint64_t barrier;
  uint64_t time;  // a count
  uint32_t first_wake;

  [[nodiscard]] Waker last_to_arrive() const { return wake_list_of(barrier).find({barrier}, first_wake); }
};
NEXUS_THREAD_LOCAL Arrival arrival;

bool hooked_wait_at_barrier(uint64_t barrier, uint8_t phase) {
  const uint32_t first_wake = wake_list_of(barrier).next();
  const bool is_last = original_arrive(barrier, phase);
  arrival = {};
  if (!follows_waits()) return is_last;
  if (is_last) {
    list_wake({barrier}, WakeList::kAll);
  } else {
    arrival = {barrier, count_in_handler(), first_wake};
  }
  return is_last;
}

// The barrier sleeps for half of the time that it has waited, and after 128 ms for 8 ms. Any other sleep is the program's own.
bool is_backoff(uint64_t sleep_ns, uint64_t waited_ns) {
  return (waited_ns > 128 * sys::kMillisecond && sleep_ns == 8 * sys::kMillisecond) ||
         (2 * sleep_ns <= waited_ns && 2 * sleep_ns >= waited_ns / 4 * 3);
}

[[gnu::noinline]] int hooked_wait_between_polls(timespec* time) {
  const Arrival own = arrival;
  const bool is_open =
      follows_waits() && own.last_to_arrive().tid == 0 && !wake_list_of(own.barrier).has_lost(own.first_wake);
  if (!is_open) arrival = {};
  if (!is_open || !is_backoff(sys::to_ns(*time), counts_to_ns(since(own.time, count_in_handler()))))
    return original_nanosleep(time, time);
  const MarkedWait wait(own.time);
  const int result = original_nanosleep(time, time);
  if (const Waker waker = own.last_to_arrive(); waker.tid != 0) wait.end(waker);
  return result;
}

int hooked_wait_in_nanosleep(const timespec* time, timespec* left) {
  if (arrival.barrier != 0 && time == left && time != nullptr) [[unlikely]]
    return hooked_wait_between_polls(left);
  return original_nanosleep(time, left);
}

}  // namespace

void hook_libcxx(Loader loader) {
  const Module libcxx = Namespace().first_to_define(kArriveAtBarrier);
  if (libcxx == Module()) return;
  for (const Elf64_Phdr& segment : libcxx.segments()) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
    libcxx_code_start = libcxx.bias() + segment.p_vaddr;
    libcxx_code_size = segment.p_memsz;
  }
  const std::array redirections = {redirection(kArriveAtBarrier, original_arrive, hooked_wait_at_barrier),
                                   redirection("nanosleep", original_nanosleep, hooked_wait_in_nanosleep)};
  redirect_functions(redirections, loader);
}

bool is_in_libcxx(const void* code) {
  return cpu::strip_signature(reinterpret_cast<uint64_t>(code)) - libcxx_code_start < libcxx_code_size;
}

uint64_t start_of_libcxx_wait(uint64_t address) {
  constexpr uint64_t kLongestPause = 50 * sys::kMillisecond;
  const PausedWait paused = std::exchange(paused_wait, {});
  const uint64_t start = start_of_new_wait();
  const bool resumes = paused.address == address && start >= paused.paused_at &&
                       counts_to_ns(start - paused.paused_at) < kLongestPause;
  return resumes ? paused.start : start;
}

bool pause_libcxx_wait(uint64_t address, uint64_t start, const timespec& timeout) {
  if (sys::to_ns(timeout) != 2 * sys::kSecond || !follows_waits()) return false;
  paused_wait = {address, start, count_in_handler()};
  return true;
}

}  // namespace nexus::probe
