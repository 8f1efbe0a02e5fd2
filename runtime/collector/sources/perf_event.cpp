#include "collector/sources/perf_event.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

namespace nexus::collector {
namespace {

base::Descriptor open_disabled(uint32_t tid, uint64_t period_ns) {
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = PERF_TYPE_SOFTWARE;
  attributes.config = PERF_COUNT_SW_TASK_CLOCK;
  attributes.sample_period = period_ns;
  attributes.disabled = 1;
  attributes.exclude_kernel = 1;
  attributes.exclude_hv = 1;
  // The next program has no handler. Before Linux 5.13 the event lasts until the collector has seen the exec.
  attributes.remove_on_exec = 1;
  const auto open_event = [&] {
    return static_cast<int>(syscall(SYS_perf_event_open, &attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC));
  };
  int event = open_event();
  if (event < 0 && errno == EINVAL) {
    attributes.remove_on_exec = 0;
    event = open_event();
  }
  return base::Descriptor(event);
}

}  // namespace

base::Descriptor open_perf_event(uint32_t tid, int signal, uint64_t period_ns, Repeats repeats) {
  base::Descriptor event = open_disabled(tid, period_ns);
  if (!event) return event;
  const f_owner_ex owner{F_OWNER_TID, static_cast<pid_t>(tid)};
  const bool once = repeats == Repeats::Once;
  if (fcntl(event.get(), F_SETOWN_EX, &owner) == 0 && fcntl(event.get(), F_SETSIG, signal) == 0 &&
      fcntl(event.get(), F_SETFL, O_ASYNC) == 0 &&
      ioctl(event.get(), once ? PERF_EVENT_IOC_REFRESH : PERF_EVENT_IOC_ENABLE, once ? 1 : 0) == 0) {
    return event;
  }
  return {};
}

base::Descriptor open_idle_perf_event() { return open_disabled(0, base::kSecond); }

std::string how_to_allow_perf_events() {
  const long paranoid =
      std::strtol(base::read_whole("/proc/sys/kernel/perf_event_paranoid").value_or("").c_str(), nullptr, 10);
  return paranoid > 2
             ? "Run: sudo sysctl kernel.perf_event_paranoid=2 (it is " + std::to_string(paranoid) + ")"
             : "In a container, allow the perf_event_open system call: docker run --cap-add PERFMON";
}

}  // namespace nexus::collector
