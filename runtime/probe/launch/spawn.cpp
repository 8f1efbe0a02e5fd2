#include "probe/launch/spawn.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "base/system_calls.h"
#include "probe/core/demand.h"
#include "probe/core/messages.h"
#include "probe/core/process.h"
#include "probe/launch/session.h"
#include "probe/system/proc_files.h"
#include "probe/system/system.h"
#include "wire/header.h"

// glibc's other name for clone, which sanitizers do not take for a fork.
extern "C" int plain_clone(int (*)(void*), void*, int, void*, ...) __asm__("__clone");

namespace nexus::probe {
namespace {

constexpr size_t kMaxVariables = 1024;

void close_from(unsigned first) {
  if (sys::call(SYS_close_range, first, ~0U, 0) == 0) return;
  // Before Linux 5.9, and in gVisor. A container's limit is often a million, and trying each number takes a second.
  const long folder = sys::call(SYS_openat, AT_FDCWD, "/proc/thread-self/fd", O_RDONLY | O_DIRECTORY);
  if (folder >= 0) {
    sys::for_each_number_in(folder, [&](uint32_t descriptor) {
      if (descriptor >= first && descriptor != folder) sys::call(SYS_close, descriptor);
    });
    sys::call(SYS_close, folder);
    return;
  }
  const uint64_t limit = std::min<uint64_t>(sys::limit_of(RLIMIT_NOFILE), 1 << 20);
  for (uint64_t descriptor = first; descriptor < limit; ++descriptor) {
    sys::call(SYS_close, descriptor);
  }
}

// Beside a pinned or real-time thread, a helper would either delay it or never run.
void schedule_as_at_start() {
  const long policy = sys::call(SYS_sched_getscheduler, 0) & ~SCHED_RESET_ON_FORK;
  const sched_param ordinary{};
  sys::call(SYS_sched_setaffinity, 0, sizeof program.first_cpus, &program.first_cpus);
  if (policy == SCHED_FIFO || policy == SCHED_RR)
    sys::call(SYS_sched_setscheduler, 0, SCHED_OTHER, &ordinary);
}

// The children may share the program's memory, so they use only this and raw system calls.
struct Launch {
  const char* path;
  int memory;
  int maps;
  int trace;
  int program_memory;
  bool parent_stays;
  bool shares_memory;
  bool drops_stderr;
  const char* messages;  // the FIFO that replaces stderr, or null
  const char* variables[kMaxVariables];
  alignas(16) char parent_stack[16384];
  alignas(16) char collector_stack[16384];
};

// The collector writes to the program only to meet a request.
int memory_access() { return listens() ? O_RDWR : O_RDONLY; }

void report(int memory, size_t offset, long value) {
  const auto word = static_cast<uint32_t>(value);
  sys::call(SYS_pwrite64, memory, &word, sizeof word, offset);
}

bool open_as(int descriptor, const char* path, int access) {
  const long opened = sys::call(SYS_openat, AT_FDCWD, path, access);
  if (opened == descriptor) return true;
  sys::call(SYS_close, descriptor);
  if (opened < 0) return false;
  sys::call(SYS_dup3, opened, descriptor, 0);
  sys::call(SYS_close, opened);
  return true;
}

void replace_with_null(int descriptor) { open_as(descriptor, "/dev/null", O_RDWR); }

// Gives the descriptors the numbers that the collector expects, and closes all others from 3 on.
void keep_only_given(const Launch& launch) {
  constexpr int kFirstSpare = wire::kProgramMemoryDescriptor + 1;
  struct Move {
    long from;
    int to;
  } moves[] = {{launch.memory, wire::kMemoryDescriptor},
               {launch.maps, wire::kMapsDescriptor},
               {launch.trace, wire::kTraceDescriptor},
               {launch.program_memory, wire::kProgramMemoryDescriptor}};
  // The program may use every number below its limit, and they are not needed here.
  for (int spare = kFirstSpare; spare < kFirstSpare + (2 * std::ssize(moves)); ++spare) {
    if (std::ranges::count(moves, spare, &Move::from) == 0) sys::call(SYS_close, spare);
  }
  // Valgrind warns of a system call with a descriptor that was not given.
  for (Move& move : moves) {
    if (move.from >= 0) move.from = sys::call(SYS_fcntl, move.from, F_DUPFD, kFirstSpare);
  }
  for (const Move& move : moves) {
    sys::call(SYS_close, move.to);
    if (move.from >= 0) sys::call(SYS_dup3, move.from, move.to, 0);
  }
  close_from(kFirstSpare);
}

int become_collector(void* data) {
  const Launch& launch = *static_cast<Launch*>(data);
  // Its own session keeps it from the terminal's signals.
  sys::call(SYS_setsid);
  rlimit files{};
  sys::call(SYS_prlimit64, 0, RLIMIT_NOFILE, 0, &files);
  files.rlim_cur = files.rlim_max;
  sys::call(SYS_prlimit64, 0, RLIMIT_NOFILE, &files, 0);
  keep_only_given(launch);
  replace_with_null(0);
  replace_with_null(1);
  if (launch.drops_stderr &&
      (launch.messages == nullptr || !open_as(2, launch.messages, O_WRONLY | O_NONBLOCK)))
    replace_with_null(2);
  // Until the exec this memory is the program's, and a process needs no right to trace in order to open its own.
  if (launch.shares_memory) open_as(wire::kProgramMemoryDescriptor, "/proc/self/mem", memory_access());

  const char* const arguments[] = {"nexus", "collect", nullptr};
  const long error = sys::call(SYS_execve, launch.path, arguments, launch.variables);
  report(wire::kMemoryDescriptor, offsetof(wire::Header, start_error), -error);
  return 127;
}

// Valgrind makes a fork of every child, and reports on the program's heap when that exits or kills itself.
void end_unseen() {
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGKILL;
  int timer = 0;
  const itimerspec at_once{{}, {0, 1}};
  if (sys::call(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer) == 0 &&
      sys::call(SYS_timer_settime, timer, 0, &at_once, 0) == 0) {
    sys::sleep(sys::kSecond);
  }
}

// Drops every capability that is not in `kept`.
void keep_capabilities(uint32_t kept) {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  __user_cap_data_struct halves[2];
  if (sys::call(SYS_capget, &header, halves) != 0) return;
  halves[0].effective = halves[0].permitted &= kept;
  halves[0].inheritable = halves[1].inheritable = halves[1].effective = halves[1].permitted = 0;
  sys::call(SYS_capset, &header, halves);
}

// The parent needs no right but that to follow the collector to another user; see wire::kParentName.
[[gnu::no_stack_protector]] void await_collector(int collector) {
  const uint64_t awaited = sys::signal_bit(SIGCHLD);
  while (sys::call(SYS_wait4, collector, 0, __WALL | WNOHANG, 0) == 0) {
    siginfo_t info;
    if (sys::call(SYS_rt_sigtimedwait, &awaited, &info, 0, sizeof awaited) < 0 || info.si_code != SI_QUEUE ||
        info.si_pid != collector) {
      continue;
    }
    const uint64_t user = reinterpret_cast<uint64_t>(info.si_ptr) >> 32;
    const uint64_t group = reinterpret_cast<uint64_t>(info.si_ptr) & UINT32_MAX;
    sys::call(SYS_setgroups, 0, 0);
    sys::call(SYS_setresgid, group, group, group);
    sys::call(SYS_setresuid, user, user, user);
    keep_capabilities(0);
  }
}

void prepare_to_stay() {
  sys::call(SYS_prctl, PR_SET_NAME, wire::kParentName);
  // If the program ignores SIGCHLD, the collector's end would raise none.
  const uint64_t default_action[4] = {};
  sys::call(SYS_rt_sigaction, SIGCHLD, default_action, 0, sizeof(uint64_t));
  const uint64_t all = UINT64_MAX;
  sys::call(SYS_rt_sigprocmask, SIG_SETMASK, &all, 0, sizeof all);
}

// Only a process that is the program's child raises no SIGCHLD, and only as long as it does not exec.
int become_parent(void* data) {
  Launch& launch = *static_cast<Launch*>(data);
  schedule_as_at_start();
  if (launch.parent_stays) prepare_to_stay();
  const int collector = plain_clone(become_collector, std::end(launch.collector_stack),
                                    CLONE_VM | CLONE_VFORK | SIGCHLD, &launch);
  if (collector < 0) {
    report(launch.memory, offsetof(wire::Header, start_error), EAGAIN);
  } else {
    report(launch.memory, offsetof(wire::Header, collector_pid), collector);
  }
  if (collector > 0 && launch.parent_stays) {
    sys::call(SYS_setsid);
    keep_capabilities(1U << CAP_SETUID | 1U << CAP_SETGID);
    sys::call(SYS_chdir, "/");
    close_from(0);
    // It needs only its stack from here on, and must not keep a second copy of the program's memory.
    const auto after = (reinterpret_cast<uint64_t>(&launch + 1) + 0xffff) & ~uint64_t{0xffff};
    sys::call(SYS_madvise, 0, &launch, MADV_DONTNEED);
    sys::call(SYS_madvise, after, (uint64_t{1} << 48) - after, MADV_DONTNEED);
    await_collector(collector);
    sys::call(SYS_exit, 0);
  }
  if (valgrind::is_running()) end_unseen();
  return 0;
}

// The collector must not load the runtime, nor whatever else the program has preloaded.
void choose_variables(Launch& launch) {
  size_t count = 0;
  if (environ == nullptr || getauxval(AT_SECURE) != 0) return;
  for (char** variable = environ; *variable != nullptr && count + 1 < kMaxVariables; ++variable) {
    const std::string_view text = *variable;
    if (text.starts_with("NEXUS_") || text.starts_with("LD_PRELOAD=") || text.starts_with("LD_AUDIT="))
      continue;
    launch.variables[count++] = *variable;
  }
}

// 0 if stderr was closed, or is to be closed on exec: its number is then some other file's.
mode_t kind_of_stderr() {
  struct stat file{};
  return sys::call(SYS_fcntl, 2, F_GETFD) == 0 && sys::call(SYS_fstat, 2, &file) == 0 ? file.st_mode | S_IRWXU
                                                                                      : 0;
}

}  // namespace

long open_own_memory() {
  if (valgrind::is_running()) return -ENOSYS;
  return sys::call(SYS_openat, AT_FDCWD, "/proc/thread-self/mem", memory_access() | O_CLOEXEC);
}

bool adopts_orphans() {
  int subreaper = 0;
  sys::call(SYS_prctl, PR_GET_CHILD_SUBREAPER, &subreaper);
  return subreaper != 0 || sys::process_id() == 1;
}

bool can_spawn() {
  const auto name_of = [](const char* link, char(&name)[32]) {
    return std::string_view(name, std::max(sys::call(SYS_readlinkat, AT_FDCWD, link, name, sizeof name), 0L));
  };
  constexpr const char* kForChildren = "/proc/thread-self/ns/pid_for_children";
  // gVisor has no such link. On Linux it is there, but leads nowhere while the new namespace is empty.
  if (struct stat link{}; sys::call(SYS_newfstatat, AT_FDCWD, kForChildren, &link, AT_SYMLINK_NOFOLLOW) != 0)
    return true;
  char own[32];
  char next[32];
  if (name_of("/proc/thread-self/ns/pid", own) == name_of(kForChildren, next)) return true;
  // The first child there is the namespace's init, and its end would be that of the namespace.
  say({"nothing is recorded, as the program's children go into another PID namespace"});
  return false;
}

bool collector_may_hold_stderr() { return run_messages() == nullptr && collector_may_trace_to_stderr(); }

// The collector does not hold a pipe open for these lines. It opens the pipe anew once there is one.
bool collector_may_trace_to_stderr() {
  const mode_t kind = kind_of_stderr();
  if (session->starts_at_fork && (S_ISFIFO(kind) || S_ISSOCK(kind))) return false;
  return kind != 0 && (run_messages() == nullptr || !S_ISFIFO(kind));
}

long spawn_collector(const char* path, int memory, int trace) {
  auto* launch = static_cast<Launch*>(sys::map(sizeof(Launch)));
  if (launch == nullptr) return -ENOMEM;
  launch->path = path;
  launch->memory = memory;
  launch->trace = trace;
  // Opened here, since the collector may not open that of a program that is not dumpable.
  launch->maps =
      static_cast<int>(sys::call(SYS_openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC));
  launch->parent_stays = adopts_orphans();
  launch->program_memory = launch->parent_stays ? static_cast<int>(open_own_memory()) : -1;
  launch->drops_stderr = program.setup.withholds_stderr != 0;
  launch->messages = run_messages();
  choose_variables(*launch);

  const auto start = [&](int flags) {
    launch->shares_memory = (flags & CLONE_VM) != 0 && !valgrind::is_running();
    return plain_clone(become_parent, std::end(launch->parent_stack), flags, launch);
  };
  // A parent that stayed in the program's memory would hide an exec from the collector.
  int parent = start(launch->parent_stays ? 0 : CLONE_VM | CLONE_VFORK);
  if (parent < 0 && errno == EINVAL) {
    // qemu-user knows no other kind of child.
    launch->parent_stays = false;
    parent = start(SIGCHLD);
  }
  const long result = parent < 0 ? -errno : 0;
  for (const int file : {launch->maps, launch->program_memory}) {
    if (file >= 0) sys::call(SYS_close, file);
  }
  if (parent > 0 && !launch->parent_stays) sys::call(SYS_wait4, parent, 0, __WALL, 0);
  sys::call(SYS_munmap, launch, sizeof(Launch));
  return result;
}

}  // namespace nexus::probe
