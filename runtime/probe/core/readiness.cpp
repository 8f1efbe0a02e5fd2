#include "probe/core/readiness.h"

#include "probe/core/thread.h"

// These are weak so that their addresses, which are null until they are relocated, can be tested.
extern "C" {
[[gnu::weak]] extern char* libc_program_name __asm__("program_invocation_name");
[[gnu::weak]] extern char** libc_environment __asm__("environ");
[[gnu::weak]] extern char libc_is_single_threaded __asm__("__libc_single_threaded");
}

namespace nexus::probe {
namespace {

constinit std::atomic<bool> was_constructed = false;

bool libc_has_started() {
  if (&libc_program_name == nullptr || &libc_environment == nullptr) return false;
  if (libc_program_name != nullptr && libc_program_name[0] != '\0') return true;
  // The loader sets this flag after the last relocation and before .preinit_array. A static program has it set from
  // the start, but also its environment.
  return libc_environment == nullptr && &libc_is_single_threaded != nullptr && libc_is_single_threaded != 0;
}

// Out of line, so that the compiler cannot read the thread pointer any earlier. During dlopen, thread-local
// variables get their first values only after all relocations.
[[gnu::noinline]] bool has_thread_locals() { return current_thread != nullptr; }

}  // namespace

bool is_ready() {
  return was_constructed.load(std::memory_order_relaxed) || (libc_has_started() && has_thread_locals());
}

void note_ready() { was_constructed.store(true, std::memory_order_relaxed); }

}  // namespace nexus::probe
