#include "probe/hooks/seccomp.h"

#include <linux/audit.h>

#include <array>

#include "probe/core/lock.h"
#include "probe/core/process.h"
#include "probe/cpu/timers.h"
#include "probe/hooks/filter_verdict.h"
#include "probe/launch/session.h"

namespace nexus::probe {
namespace {

constexpr uint32_t kArchitecture = wire::kMachine | __AUDIT_ARCH_64BIT | __AUDIT_ARCH_LE;

// A sample cannot do without these.
constexpr long kCallsOfSamples[] = {SYS_rt_sigreturn, SYS_clock_gettime, SYS_rt_sigprocmask,
                                    SYS_timer_settime};
// Nor can the start of a collector, which inherits the filter.
constexpr long kCallsOfStart[] = {SYS_clone,  SYS_execve, SYS_openat, SYS_memfd_create,
                                  SYS_wait4,  SYS_mmap,   SYS_flock,  SYS_rt_sigaction,
                                  SYS_getpid, SYS_gettid, SYS_socket, SYS_futex};

// Returns once no signal is on its way.
void stop_signals() {
  if (!process().is_callers()) return;
  delete_all_timers();
  if (process().shared.load() == nullptr || shared().is_confined.exchange(1) != 0) return;
  ask_collector(&wire::Header::catch_up);
  sys::sleep(2 * sys::kMillisecond);
}

using Calls = std::array<uint64_t, std::size(sys::forbidden_calls)>;

// Returns the calls that must not be made any more.
template <class VerdictOn>
Calls prepare_for(VerdictOn verdict_on) {
  const SettingUp setting_up;
  const auto is_refused = [&](long number) { return verdict_on(number) != Verdict::Allowed; };
  const auto harms = [&](long number) { return verdict_on(number) == Verdict::Harms; };
  const bool ends_samples = std::ranges::any_of(kCallsOfSamples, is_refused);
  if (ends_samples || std::ranges::any_of(kCallsOfStart, harms)) program.cannot_start_collector.store(true);
  if (ends_samples && !program.cannot_take_signals.exchange(true)) stop_signals();
  Calls harmful{};
  for (long number = 0; number < std::ssize(harmful) * 64; ++number)
    harmful[number / 64] |= static_cast<uint64_t>(harms(number)) << number % 64;
  return harmful;
}

void forbid(const Calls& calls) {
  for (size_t word = 0; word < calls.size(); ++word) sys::forbidden_calls[word].fetch_or(calls[word]);
}

bool is_readable(const void* start, size_t size) {
  const auto address = reinterpret_cast<uint64_t>(start);
  return sys::is_readable(address) && sys::is_readable(address + size - 1);
}

}  // namespace

void obey_filter(const sock_fprog* filter) {
  // An earlier filter may forbid even the question whether this one can be read.
  if (sys::is_forbidden(SYS_rt_sigprocmask)) return obey_strict_mode();
  if (!is_readable(filter, sizeof *filter) || filter->len == 0 ||
      !is_readable(filter->filter, filter->len * sizeof(sock_filter))) {
    return;
  }
  const size_t size = filter->len * sizeof(FilterValue);
  auto* const values = static_cast<FilterValue*>(sys::map(size));
  if (values == nullptr) return obey_strict_mode();
  const Calls harmful = prepare_for([&](long number) {
    return worst_verdict({filter->filter, filter->len}, kArchitecture, static_cast<uint32_t>(number),
                         {values, filter->len});
  });
  sys::call(SYS_munmap, values, size);
  forbid(harmful);
}

void obey_strict_mode() {
  forbid(prepare_for([](long /*number*/) { return Verdict::Harms; }));
}

}  // namespace nexus::probe
