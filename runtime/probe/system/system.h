// System calls without libc. They leave errno alone, are no cancellation points, and no sanitizer intercepts
// them. A failure is a negative errno. Safe anywhere.
#pragma once

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdint>
#include <ctime>
#include <type_traits>

#include "base/limits.h"
#include "probe/system/valgrind.h"

#if defined(__x86_64__)
#include "probe/system/x86_64.h"
#else
#include "probe/system/aarch64.h"
#endif

namespace nexus::probe::sys {

constexpr uint64_t kSecond = 1'000'000'000;
constexpr uint64_t kMillisecond = 1'000'000;
// MADV_GUARD_INSTALL, since Linux 6.13. Such a guard page needs no mapping of its own.
constexpr int kInstallGuard = 102;

template <class Argument>
long as_word(Argument argument) {
  if constexpr (std::is_pointer_v<Argument> || std::is_null_pointer_v<Argument>) {
    return reinterpret_cast<long>(argument);
  } else {
    return static_cast<long>(argument);
  }
}

// A bit for each system call that the program's seccomp filter would punish. call() fails for those without making them.
inline constinit std::atomic<uint64_t> forbidden_calls[8] = {};

inline bool is_forbidden(long number) {
  return (forbidden_calls[number / 64 % std::ssize(forbidden_calls)].load(std::memory_order_relaxed) >>
              number % 64 &
          1) != 0;
}

template <class A = long, class B = long, class C = long, class D = long, class E = long, class F = long>
long call(long number, A a = 0, B b = 0, C c = 0, D d = 0, E e = 0, F f = 0) {
  if (is_forbidden(number)) [[unlikely]]
    return -ENOSYS;
  return cpu::system_call(number, as_word(a), as_word(b), as_word(c), as_word(d), as_word(e), as_word(f));
}

inline uint32_t thread_id() { return static_cast<uint32_t>(call(SYS_gettid)); }
inline uint32_t process_id() { return static_cast<uint32_t>(call(SYS_getpid)); }

// The number that a link such as /proc/self ends in, or 0. It differs from the caller's own id where /proc belongs
// to an outer PID namespace.
inline uint32_t id_in_proc(const char* link) {
  char target[48];
  const long size = call(SYS_readlinkat, AT_FDCWD, link, target, sizeof target);
  uint32_t id = 0;
  for (long i = 0; i < size; ++i)
    id = target[i] >= '0' && target[i] <= '9' ? (id * 10) + (target[i] - '0') : 0;
  return id;
}

inline wire::ThreadName thread_name() {
  wire::ThreadName name{};
  call(SYS_prctl, PR_GET_NAME, &name);
  return name;
}

constexpr timespec to_timespec(uint64_t ns) {
  return {static_cast<time_t>(ns / kSecond), static_cast<long>(ns % kSecond)};
}
constexpr uint64_t to_ns(const timespec& time) {
  return (static_cast<uint64_t>(time.tv_sec) * kSecond) + static_cast<uint64_t>(time.tv_nsec);
}

// 0 if the clock's thread is gone.
inline uint64_t read_clock(clockid_t clock) {
  timespec time{};
  call(SYS_clock_gettime, clock, &time);
  return to_ns(time);
}

// Exact has nanosecond resolution; the other two advance by whole scheduler ticks.
enum class CpuTime : uint8_t { UserAndSystem, User, Exact };
// The kernel's encoding, which pthread_getcpuclockid uses too. Thread 0 is the caller.
constexpr clockid_t cpu_clock(uint32_t tid, CpuTime kind) {
  return static_cast<clockid_t>(~tid << 3 | 4 | static_cast<uint32_t>(kind));
}

inline uint64_t limit_of(int resource) {
  rlimit limit{};
  call(SYS_prlimit64, 0, resource, 0, &limit);
  return limit.rlim_cur;
}

// The resource limit that is likely to have caused the error, in words. Empty if there is none.
inline std::string_view shortage_behind(int error) {
  return base::shortage_behind(error, limit_of(RLIMIT_AS) != RLIM_INFINITY,
                               limit_of(RLIMIT_DATA) != RLIM_INFINITY);
}

// Readable and writable memory that takes nothing from the program's limit on locked memory, even after
// mlockall(MCL_FUTURE). Returns its address, or a negative errno.
inline long map_unlocked(size_t size, int flags, int file) {
  const auto map_bytes = [&](size_t bytes) {
    return call(SYS_mmap, 0, bytes, PROT_READ | PROT_WRITE, flags | MAP_NORESERVE, file, 0);
  };
  long address = map_bytes(size);
  const bool is_over_limit = address == -EAGAIN;
  if (is_over_limit) address = map_bytes(1);
  if (address < 0) return address;
  call(SYS_munlock, address, is_over_limit ? 1 : size);
  if (is_over_limit) address = call(SYS_mremap, address, 1, size, MREMAP_MAYMOVE);
  if (address < 0) return address;
  // With MAP_NORESERVE, this advice marks the mapping as Nexus's in /proc. Sparse memory has no use for huge pages either.
  call(SYS_madvise, address, size, MADV_RANDOM);
  call(SYS_madvise, address, size, MADV_NOHUGEPAGE);
  return address;
}

// Zeroed private memory, or null.
inline void* map(size_t size) {
  const long address = map_unlocked(size, MAP_PRIVATE | MAP_ANONYMOUS, -1);
  return address < 0 ? nullptr : reinterpret_cast<void*>(address);
}

// Copies as much as is readable, even while another thread unmaps it. Negative if the kernel refuses the call.
inline long copy_memory(void* to, uint64_t from, size_t size) {
  const iovec local{to, size};
  const iovec remote{reinterpret_cast<void*>(from), size};
  const long copied = call(SYS_process_vm_readv, thread_id(), &local, 1, &remote, 1, 0);
  return copied == -EFAULT ? 0 : copied;
}

inline bool is_readable(uint64_t address) {
  // Valgrind emulates the system call below, and reports its bad address as an error.
  if (char byte = 0; valgrind::is_running()) return copy_memory(&byte, address, 1) == 1;
  // The kernel reads the mask before it rejects the unknown operation, so nothing changes.
  return address >= 4096 && call(SYS_rt_sigprocmask, -1, address & ~uint64_t{7}, 0, 8) == -EINVAL;
}

inline void sleep(uint64_t ns) {
  const timespec pause = to_timespec(ns);
  call(SYS_nanosleep, &pause, 0);
}

inline void wait(std::atomic<uint32_t>& word, uint32_t while_equal, uint64_t timeout_ns) {
  const timespec timeout = to_timespec(timeout_ns);
  call(SYS_futex, &word, FUTEX_WAIT, while_equal, &timeout);
}
inline void wake(std::atomic<uint32_t>& word) { call(SYS_futex, &word, FUTEX_WAKE, INT_MAX); }

// The simplest lock: 0 is free, 1 is held, 2 is held and wanted. Returns false after `timeout_ns` without a change.
inline bool acquire(std::atomic<uint32_t>& lock, uint64_t timeout_ns) {
  uint32_t state = 0;
  if (lock.compare_exchange_strong(state, 1, std::memory_order_acquire)) return true;
  const timespec timeout = to_timespec(timeout_ns);
  while (lock.exchange(2, std::memory_order_acquire) != 0) {
    if (call(SYS_futex, &lock, FUTEX_WAIT_PRIVATE, 2, &timeout) == -ETIMEDOUT) return false;
  }
  return true;
}

inline void release(std::atomic<uint32_t>& lock) {
  if (lock.exchange(0, std::memory_order_release) == 2) call(SYS_futex, &lock, FUTEX_WAKE_PRIVATE, 1);
}

constexpr uint64_t signal_bit(int signal) { return uint64_t{1} << (signal - 1); }

constexpr int kLastSignal = 64;

// The calling thread's alternate signal stack. Its size is 0 if it has none.
inline stack_t alternate_stack() {
  stack_t stack{};
  call(SYS_sigaltstack, 0, &stack);
  return stack;
}

// An alternate stack may be a local array of `main`, above the frames that its handlers interrupt.
inline bool is_on_alternate_stack(uint64_t sp) {
  const stack_t stack = alternate_stack();
  return sp - reinterpret_cast<uint64_t>(stack.ss_sp) < stack.ss_size;
}

// The signals that the process is known to ignore. Nexus never blocks them: the kernel would then keep one, and wake
// another thread for it.
inline constinit std::atomic<uint64_t> ignored_signals{0};

class BlockedSignals {
 public:
  // setuid waits until every thread has handled glibc's signal 33, which runs no code of the program's.
  explicit BlockedSignals(uint64_t signals = ~(signal_bit(33) |
                                               ignored_signals.load(std::memory_order_relaxed))) {
    call(SYS_rt_sigprocmask, SIG_BLOCK, &signals, &before_, 8);
  }
  ~BlockedSignals() { call(SYS_rt_sigprocmask, SIG_SETMASK, &before_, 0, 8); }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;

  [[nodiscard]] uint64_t before() const { return before_; }

 private:
  uint64_t before_ = 0;
};

// Keeps the compiler from moving memory accesses across it, for the sake of this thread's signal handlers.
inline void signal_fence() { std::atomic_signal_fence(std::memory_order_seq_cst); }

}  // namespace nexus::probe::sys
