// The hooks are there before the first call: for a pointer to free that is older, and for a child of fork in which the
// loader's lock is held for good.
// RUN: %{cxx} -O2 %s %{link} && %{await} ./a.out && %{judge} make.pb && %{judge} make.*.pb
// EXPECT: total("alloc_space") == 500 and total("inuse_space") == 0
#include <link.h>
#include <sys/wait.h>

#include <semaphore>
#include <thread>

#include "Inputs/keep.h"

[[nexus::profile("memory=all", "threads=caller")]] void* make() { return keep(malloc(500)); }

std::binary_semaphore holds_lock(0);
std::binary_semaphore has_forked(0);

int hold_lock(dl_phdr_info* /*module*/, size_t /*size*/, void* /*data*/) {
  holds_lock.release();
  has_forked.acquire();
  return 1;
}

int main() {
  void (*volatile const release)(void*) = free;
  const std::jthread holder([] { dl_iterate_phdr(hold_lock, nullptr); });
  holds_lock.acquire();
  const pid_t child = fork();
  has_forked.release();
  release(make());
  if (child == 0) _exit(0);
  int status = 1;
  REQUIRE(wait(&status) == child && status == 0);
}
