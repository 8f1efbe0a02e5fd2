#include "collector/sources/perf_event.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "collector/process/task_status.h"

namespace nexus::collector {
namespace {

base::Descriptor open_disabled(uint32_t tid, uint64_t period_ns, bool ends_at_exec) {
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = PERF_TYPE_SOFTWARE;
  attributes.config = PERF_COUNT_SW_TASK_CLOCK;
  attributes.sample_period = period_ns;
  attributes.disabled = 1;
  attributes.exclude_kernel = 1;
  attributes.exclude_hv = 1;
  attributes.remove_on_exec = ends_at_exec ? 1 : 0;
  return base::Descriptor(
      static_cast<int>(syscall(SYS_perf_event_open, &attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC)));
}

}  // namespace

bool events_end_at_exec() {
  // A kernel that does not know the flag says so before it looks for the thread.
  constexpr uint32_t kNoThread = INT32_MAX;
  static const bool kDoes = open_disabled(kNoThread, base::kSecond, true) || errno != EINVAL;
  return kDoes;
}

base::Descriptor open_perf_event(const Host& host, uint32_t tid, uint64_t period_ns, Repeats repeats) {
  base::Descriptor event = open_disabled(tid, period_ns, events_end_at_exec());
  if (!event) return event;
  // The id may be another process's by now, or the thread may run another program, which the signal would kill.
  if (const std::optional<TaskStatus> status = read_status(host.proc, tid, host.setup.signal);
      !status || !status->handles_signal) {
    event = {};
    errno = ESRCH;
    return event;
  }
  const auto signal = static_cast<int>(host.setup.signal);
  const f_owner_ex owner{F_OWNER_TID, static_cast<pid_t>(tid)};
  const bool once = repeats == Repeats::Once;
  if (fcntl(event.get(), F_SETOWN_EX, &owner) == 0 && fcntl(event.get(), F_SETSIG, signal) == 0 &&
      fcntl(event.get(), F_SETFL, O_ASYNC) == 0 &&
      ioctl(event.get(), once ? PERF_EVENT_IOC_REFRESH : PERF_EVENT_IOC_ENABLE, once ? 1 : 0) == 0) {
    return event;
  }
  return {};
}

void pause_perf_event(const base::Descriptor& event) { ioctl(event.get(), PERF_EVENT_IOC_DISABLE, 0); }
void resume_perf_event(const base::Descriptor& event) { ioctl(event.get(), PERF_EVENT_IOC_ENABLE, 0); }

base::Descriptor open_idle_perf_event() { return open_disabled(0, base::kSecond, false); }

std::string how_to_allow_perf_events() {
  const long paranoid =
      std::strtol(base::read_whole("/proc/sys/kernel/perf_event_paranoid").value_or("").c_str(), nullptr, 10);
  return paranoid > 2
             ? "Run: sudo sysctl kernel.perf_event_paranoid=2 (it is " + std::to_string(paranoid) + ")"
             : "In a container, allow the perf_event_open system call: docker run --cap-add PERFMON";
}

}  // namespace nexus::collector
