#include "probe/launch/whole_program.h"

#include <dlfcn.h>
#include <nexus/abi.h>

#include <cstdlib>

#include "probe/calls/scopes.h"

namespace nexus::probe {
namespace {

// With clock=wall it would otherwise cover the main thread alone.
constexpr const char* kWholeProgramArguments[] = {"threads=all", nullptr};
constinit nexus_site whole_program{NEXUS_SITE_NEW, NEXUS_ABI_VERSION,     0, "main", nullptr,
                                   nullptr,        kWholeProgramArguments};
constinit nexus_call whole_program_call{};
constinit Scope whole_program_copy{};
constinit bool has_libc_malloc = false;

bool is_in_libc(const char* symbol) {
  Dl_info found{};
  Dl_info libc{};
  return dladdr(dlsym(RTLD_DEFAULT, symbol), &found) != 0 &&
         dladdr(dlsym(RTLD_DEFAULT, "gnu_get_libc_version"), &libc) != 0 && found.dli_fbase == libc.dli_fbase;
}

}  // namespace

void enter_whole_program() {
  if (secure_getenv(wire::kRunWholeVariable) == nullptr) return;
  note_allocator();
  // A frame that is on no stack can never be taken for one that longjmp has left.
  static uint64_t frame[2];
  program.setup.earlier_cpu_ns = sys::read_clock(CLOCK_PROCESS_CPUTIME_ID);
  nexus_profile_enter(&whole_program, &whole_program_call, frame);
  program.setup.earlier_cpu_ns = 0;
  const Scope* scope = innermost_scope(current_thread);
  if (scope != nullptr && is_whole_program(*scope)) whole_program_copy = *scope;
}

bool is_whole_program(const Scope& scope) {
  return (scope.call & ~Scope::kSlowExit) == reinterpret_cast<uint64_t>(&whole_program_call);
}

void note_allocator() { has_libc_malloc |= is_in_libc("malloc") && is_in_libc("calloc"); }
bool uses_libc_malloc() { return has_libc_malloc; }

const Scope* whole_program_scope() { return whole_program_copy.is_open() ? &whole_program_copy : nullptr; }

}  // namespace nexus::probe
