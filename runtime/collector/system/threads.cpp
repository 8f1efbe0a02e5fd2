#include "collector/system/threads.h"

#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <memory>
#include <system_error>

#include "collector/system/proc_files.h"

namespace nexus::collector {

bool are_threads_plentiful() {
  constexpr rlim_t kForOneProcess = 4;
  constexpr rlim_t kAmple = 32768;
  rlimit limit{};
  getrlimit(RLIMIT_NPROC, &limit);
  return limit.rlim_cur >= kAmple ||
         status_number(read_proc_status("self"), "Threads") < std::max(limit.rlim_cur / 8, kForOneProcess);
}

bool try_to_start(const std::function<void()>& start) {
  try {
    start();
  } catch (const std::system_error&) {
    return false;
  }
  return true;
}

bool start_small_thread(std::function<void()> work) {
  using Work = std::function<void()>;
  constexpr size_t kStackSize = size_t{256} << 10;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackSize);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  const auto run = [](void* given) -> void* {
    (*std::unique_ptr<Work>(static_cast<Work*>(given)))();
    return nullptr;
  };
  auto* handed = new Work(std::move(work));
  pthread_t thread{};
  const bool has_started = pthread_create(&thread, &attributes, run, handed) == 0;
  pthread_attr_destroy(&attributes);
  if (!has_started) delete handed;
  return has_started;
}

}  // namespace nexus::collector
