// The one profiled call that `nexus run` puts around a program. It is open from the runtime's loading to the exit.
#include <nexus/inline.h>

#include "probe/lifecycle/lifecycle.h"
#include "probe/scopes/scopes.h"

namespace nexus::probe {
namespace {

// With clock=wall it would otherwise cover the main thread alone.
constexpr const char* kWholeProgramArguments[] = {"threads=all", nullptr};
constinit nexus_inline_site whole_program{
    {NEXUS_SITE_NEW, NEXUS_ABI_VERSION, NEXUS_SITE_INLINE, "main", nullptr, nullptr, kWholeProgramArguments},
    0};
constinit nexus_call whole_program_call{};
constinit Scope whole_program_copy{};

}  // namespace

void enter_whole_program() {
  if (secure_getenv(wire::kRunWholeVariable) == nullptr) return;
  // A frame that is on no stack can never be taken for one that longjmp has left.
  static uint64_t frame[2];
  program.setup.earlier_cpu_ns = sys::read_clock(CLOCK_PROCESS_CPUTIME_ID);
  nexus_profile_enter(&whole_program.site, &whole_program_call, frame);
  program.setup.earlier_cpu_ns = 0;
  const Scope* scope = innermost_scope(*current_thread);
  if (scope == nullptr || !is_whole_program(*scope)) return;
  whole_program_copy = *scope;
  program.whole = program.profiled.at(scope->function);
}

bool is_whole_program(const Scope& scope) {
  return (scope.call & ~Scope::kSlowExit) == reinterpret_cast<uint64_t>(&whole_program_call);
}

const Scope* whole_program_scope() { return whole_program_copy.is_open() ? &whole_program_copy : nullptr; }

}  // namespace nexus::probe
