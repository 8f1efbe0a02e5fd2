#pragma once

#include <pthread.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>

namespace nexus::collector {

// Names the calling thread, and has the kernel run it as soon as its sleeps end. A look that is late comes when a core
// falls free, which is no random moment. A batch thread never takes a core as it wakes, and since Linux 6.12 an ordinary
// one does so most readily if its time slices are short.
inline void run_promptly(const char* name) {
  pthread_setname_np(pthread_self(), name);
  prctl(PR_SET_TIMERSLACK, 1);
  const struct {
    uint32_t size = 48;
    uint32_t policy = SCHED_OTHER;
    uint64_t flags = 0;
    int32_t nice = getpriority(PRIO_PROCESS, 0);
    uint32_t priority = 0;
    uint64_t slice_ns = 100'000;
    uint64_t deadline_and_period[2] = {};
  } attributes;
  syscall(SYS_sched_setattr, 0, &attributes, 0);
}

}  // namespace nexus::collector
