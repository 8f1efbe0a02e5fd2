// The collector leaves frames out of stacks whose names start with hooked_wait, hooked_wake or hooked_syscall.
#include "probe/hooks/wake_hooks.h"

#include <array>
#include <utility>

#include "probe/core/lock.h"
#include "probe/core/startup.h"
#include "probe/hooks/libcxx_waits.h"
#include "probe/hooks/marked_wait.h"
#include "probe/hooks/redirect.h"
#include "probe/modules/notes.h"

namespace nexus::probe {
namespace {

enum class Use : uint8_t { Wait, SemaphoreWait, Join, WriteLock, WakeOne, WakeAll, Post, Unlock };

struct HookedFunction {
  const char* symbol;
  Use use;
};

// Each has at most four arguments, all of them words, and the first is what is waited for. A wait returns 0 if it was woken.
constexpr HookedFunction kThreadFunctions[] = {{"pthread_cond_wait", Use::Wait},
                                               {"pthread_cond_timedwait", Use::Wait},
                                               {"pthread_cond_clockwait", Use::Wait},
                                               {"pthread_cond_signal", Use::WakeOne},
                                               {"pthread_cond_broadcast", Use::WakeAll},
                                               {"cnd_wait", Use::Wait},
                                               {"cnd_timedwait", Use::Wait},
                                               {"cnd_signal", Use::WakeOne},
                                               {"cnd_broadcast", Use::WakeAll},
                                               {"sem_wait", Use::SemaphoreWait},
                                               {"sem_timedwait", Use::SemaphoreWait},
                                               {"sem_clockwait", Use::SemaphoreWait},
                                               {"sem_post", Use::Post},
                                               {"pthread_rwlock_wrlock", Use::WriteLock},
                                               {"pthread_rwlock_timedwrlock", Use::WriteLock},
                                               {"pthread_rwlock_clockwrlock", Use::WriteLock},
                                               {"pthread_rwlock_unlock", Use::Unlock},
                                               {"pthread_join", Use::Join},
                                               {"pthread_timedjoin_np", Use::Join},
                                               {"pthread_clockjoin_np", Use::Join},
                                               {"thrd_join", Use::Join}};

using ThreadFunction = int (*)(uint64_t, long, long, long);
constinit ThreadFunction original_thread_functions[std::size(kThreadFunctions)];
constinit long (*original_syscall)(long, ...);

[[gnu::noinline]] int hooked_wait_on(uint64_t address, long b, long c, long d, ThreadFunction original) {
  const MarkedWait wait(start_of_new_wait());
  Waiter waiter({address});
  const int result = original(address, b, c, d);
  wait.end(waiter.waker_if(result == 0));
  return result;
}

// The kernel's id of a thread's clock holds the id of the thread.
uint32_t tid_of(pthread_t thread) {
  clockid_t clock = 0;
  return thread != 0 && pthread_getcpuclockid(thread, &clock) == 0 ? ~(clock >> 3) : 0;
}

[[gnu::noinline]] int hooked_wait_for_end(uint64_t thread, long b, long c, long d, ThreadFunction original) {
  const MarkedWait wait(start_of_new_wait());
  const uint32_t tid = tid_of(thread);
  const int result = original(thread, b, c, d);
  wait.end({result == 0 ? tid : 0});
  return result;
}

[[gnu::noinline]] int hooked_wake_of_sleeper(uint64_t address, uint32_t count, ThreadFunction original) {
  note_wake({address}, count);
  return original(address, 0, 0, 0);
}

// glibc keeps a semaphore's value in its first word.
bool is_posted(uint64_t semaphore) {
  return __atomic_load_n(reinterpret_cast<const uint32_t*>(semaphore), __ATOMIC_RELAXED) != 0;
}

// A thread that did not wait can take a post. If the value is 0, no earlier post is left for the sleepers.
[[gnu::noinline]] int hooked_wake_by_post(uint64_t semaphore, ThreadFunction original) {
  if (!is_posted(semaphore)) wake_list_of(semaphore).withdraw({semaphore});
  return hooked_wake_of_sleeper(semaphore, 1, original);
}

// glibc counts a lock's readers above three flags in its first word. The lowest says that they wait for a writer, who is then
// known as the holder.
uint32_t readers_inside(uint64_t lock) {
  const uint32_t word = __atomic_load_n(reinterpret_cast<const uint32_t*>(lock), __ATOMIC_RELAXED);
  return (word & 1) == 0 ? word >> 3 : 0;
}

// Another thread has taken the lock after each earlier unlock.
[[gnu::noinline]] int hooked_wake_by_unlock(uint64_t lock, ThreadFunction original) {
  wake_list_of(lock).withdraw({lock});
  return hooked_wake_of_sleeper(lock, 1, original);
}

// Every path ends in a jump. A wake without a sleeper, and a semaphore or lock that need not be waited for, need no frame.
template <size_t Index>
int hooked_wake_or_wait(uint64_t object, long b, long c, long d) {
  constexpr Use kUse = kThreadFunctions[Index].use;
  const ThreadFunction original = original_thread_functions[Index];
  if constexpr (kUse == Use::WakeOne || kUse == Use::WakeAll) {
    if (wake_list_of(object).has_waiters()) [[unlikely]]
      return hooked_wake_of_sleeper(object, kUse == Use::WakeOne ? 1 : WakeList::kAll, original);
  } else if constexpr (kUse == Use::Post) {
    if (wake_list_of(object).has_waiters()) [[unlikely]]
      return hooked_wake_by_post(object, original);
  } else if constexpr (kUse == Use::Unlock) {
    if (wake_list_of(object).has_waiters() && readers_inside(object) <= 1) [[unlikely]]
      return hooked_wake_by_unlock(object, original);
  } else if constexpr (kUse == Use::WriteLock) {
    if (readers_inside(object) != 0) return hooked_wait_on(object, b, c, d, original);
  } else if constexpr (kUse == Use::Join) {
    return hooked_wait_for_end(object, b, c, d, original);
  } else if (kUse == Use::Wait || !is_posted(object)) {
    return hooked_wait_on(object, b, c, d, original);
  }
  return original(object, b, c, d);
}

long hooked_syscall_with_futexes(long number, long address, long operation, long value, long timeout, long e,
                                 long bits) {
  const auto pass_on = [&] { return original_syscall(number, address, operation, value, timeout, e, bits); };
  if (number != SYS_futex) return pass_on();
  const int command = static_cast<int>(operation) & FUTEX_CMD_MASK;
  const bool has_bits = command == FUTEX_WAIT_BITSET || command == FUTEX_WAKE_BITSET;
  const WaitKey key{static_cast<uint64_t>(address), has_bits ? static_cast<uint32_t>(bits) : UINT32_MAX};
  if ((command == FUTEX_WAKE || command == FUTEX_WAKE_BITSET) && wake_list_of(key.address).has_waiters())
    note_wake(key, std::max(static_cast<int>(value), 1));
  if (command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET) return pass_on();

  const bool is_of_libcxx = is_in_libcxx(__builtin_return_address(0));
  const uint64_t start = is_of_libcxx ? start_of_libcxx_wait(key.address) : start_of_new_wait();
  const MarkedWait wait(start);
  Waiter waiter(key);
  const long result = pass_on();
  if (!is_of_libcxx || result == 0 || errno != ETIMEDOUT ||
      !pause_libcxx_wait(key.address, start, *reinterpret_cast<const timespec*>(timeout)))
    wait.end(waiter.waker_if(result == 0));
  return result;
}

template <size_t... Indices>
void redirect_thread_functions(std::index_sequence<Indices...> /*indices*/, Loader loader) {
  const std::array redirections = {
      redirection("syscall", original_syscall, hooked_syscall_with_futexes),
      redirection(kThreadFunctions[Indices].symbol, original_thread_functions[Indices],
                  hooked_wake_or_wait<Indices>)...};
  redirect_functions(redirections, loader);
}

void hook_wakes(Loader loader) {
  static constinit std::atomic<bool> are_hooked{false};
  if (are_hooked.load()) return;
  // The loader's lock comes first, and a fork waits for the second.
  with_loaders_lock([&](uint64_t /*loads*/) {
    const ProcessLock locked;
    if (are_hooked.load()) return;
    redirect_thread_functions(std::make_index_sequence<std::size(kThreadFunctions)>(), loader);
    hook_libcxx(loader);
    are_hooked.store(true);
  });
}

}  // namespace

void hook_wakes_if_asked() {
  bool is_asked = (options_mention("waits=") && !options_mention("waits=off")) || options_mention("listen");
  for_each_site([&](const nexus_site& site) {
    for (const std::string_view argument : arguments_of(site)) is_asked |= argument == "waits=on";
  });
  if (!is_asked) return;
  const SettingUp setting_up;
  if (make_process()) hook_wakes(Loader::IsIdle);
}

void hook_wakes_now() { hook_wakes(Loader::MayBeBusy); }

}  // namespace nexus::probe
