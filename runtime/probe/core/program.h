// The state that a child of fork inherits: the annotated functions, the options, and facts of the machine. Written under a ProcessLock.
#pragma once

#include <pthread.h>
#include <sched.h>

#include <atomic>
#include <csignal>
#include <cstdint>
#include <span>
#include <string_view>

#include "probe/system/signal_action.h"
#include "probe/system/table.h"
#include "wire/blocks.h"
#include "wire/header.h"

namespace nexus::probe {

// What _dl_find_object fills in, with room to spare for the fields that differ between architectures.
struct FoundObject {
  uint64_t flags;
  uint64_t start;
  uint64_t end;
  uint64_t rest[13];
};

struct HeapFile;

// An annotated function. It lives forever, since its site may be unloaded.
struct Function {
  std::string_view name;
  std::string_view printable_name;  // of a traced function: without control characters
  std::string_view symbol;
  std::string_view file;
  std::span<const std::string_view> label_keys;  // the paths of its label= arguments
  wire::FunctionInfo info;
  uint32_t index;
  uint32_t group;  // with threads=all: shared by the functions of one file, clock and use of memory
  // Of a file's first function: the file's groups by clock, memory and slower_than, plus one, or 0.
  uint32_t groups[2][2][2];
  uint64_t slower_than;  // in counts
  uint64_t long_call;    // in counts: a call this long may have waited, and reports its end; 0 for never
  bool waits_for_file;
  HeapFile* heap;          // null without `memory`
  HeapFile* heap_of_file;  // in a file's first function: the HeapFile that its functions share
  uint32_t published_in;   // a Program::generation
  mutable std::atomic<uint64_t> latest_id;  // of a coroutine with slower_than
  std::atomic<uint32_t> written_in;         // a generation; a file's first function keeps it
  uint64_t identity;
  uint32_t site_state;
  Function* next_in_bucket;
  Function* next_file;  // in a file's first function: the next file in its hash bucket
};

// Site states 0 and 1 have their meaning in the ABI.
constexpr uint32_t kFirstFunction = 2;

struct Program {
  Table<Function> profiled;
  Table<Function> traced;
  uint32_t profiled_count;
  uint32_t traced_count;
  std::atomic<uint32_t> groups;

  uint32_t generation;  // differs between a process and its ancestors
  wire::Setup setup;
  bool guards;
  bool forks_wipe;  // the kernel gives a child an empty Process; gVisor does not
  std::atomic<bool> paused;
  std::atomic<bool> counts_work;  // some of its code does
  const Function* whole;          // the function around a whole program, or null

  uint64_t page_size;
  uint64_t signal_stack_size;
  uint64_t lasting_ends[wire::kMaxLastingModules];  // of Setup::lasting_modules
  uint64_t main_stack_top;
  uint64_t main_stack_size;
  uint64_t main_thread_pointer;  // 0 if the runtime was loaded by another thread
  uint32_t loaded_by_pid;
  cpu_set_t first_cpus;               // the affinity as the runtime was loaded
  std::atomic<uint32_t> forking_pid;  // of the last process to fork; a child finds its parent's
  uint32_t timer_budget;
  pthread_key_t thread_key;
  bool has_thread_key;

  // These two are set once a seccomp filter of the program's forbids the system calls that they need.
  std::atomic<bool> cannot_start_collector;
  std::atomic<bool> cannot_take_signals;
  bool sees_action_changes;  // the hooks on libc are in place
  std::atomic<bool> handler_installed;
  KernelAction host_action;  // the program's, which Nexus's replaced; under Signals::action_lock
  int (*find_object)(const void*, FoundObject*);  // null before glibc 2.35
  void (*hook_wakes)();                           // see hooks/wake_hooks.h
  void (*on_busy_child)(const wire::Registers&);  // see SignalValue::Forked
};

inline constinit Program program{};

// Whether the address lies in a module that was loaded with the program, and so is never unloaded.
inline bool is_lasting_address(uint64_t address) {
  for (size_t index = 0; index < wire::kMaxLastingModules && program.lasting_ends[index] != 0; ++index) {
    if (address >= program.setup.lasting_modules[index] && address < program.lasting_ends[index]) return true;
  }
  return false;
}

}  // namespace nexus::probe
