// Process::lock, and how it keeps out of a fork's way.
//
// A child should not inherit half of a set-up. But a fork cannot hold the lock: the program's own fork handlers take
// locks too, and a first call may come under one of those. So each side only gives way to the other, a set-up for a
// limited time. What is set up takes effect with its last write, in case a fork does come between.
#pragma once

namespace nexus::probe {

class ProcessLock {
 public:
  ProcessLock();
  ~ProcessLock();
  ProcessLock(const ProcessLock&) = delete;
  ProcessLock& operator=(const ProcessLock&) = delete;
};

// Returns once no other thread is setting anything up.
void begin_fork();
// In the parent and in the child.
void end_fork();

}  // namespace nexus::probe
