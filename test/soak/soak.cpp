// soak SECONDS LIBRARY: rounds of all that is hard on a profiler, with a rest after each.
// It prints its collector's pid after the first round, and a dot after every round.
#include <dlfcn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <latch>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <thread>

#include "../fuzz/require.h"
#include "../lit/support/collector.h"
#include "work.h"

namespace {

// program.py expects the calls that follow from these.
constexpr int kThreads = 3;
constexpr long kRoundsPerChild = 50;
constexpr int kBlocks = 40;
constexpr size_t kBlockSize = 100;

[[nexus::trace]] void traced() { work(); }
[[nexus::profile]] void in_thread(std::latch& all_alive) {
  traced();
  all_alive.arrive_and_wait();
}

void churn_threads() {
  // Memory follows the most threads that have been alive at once, so every round reaches that number.
  std::latch all_alive(kThreads + 1);
  std::jthread threads[kThreads];
  for (std::jthread& thread : threads) thread = std::jthread(in_thread, std::ref(all_alive));
  // Only the collector can find this one.
  const std::jthread unannotated([&] {
    work();
    all_alive.arrive_and_wait();
  });
}

[[nexus::profile]] void throwing() {
  work();
  throw std::runtime_error("thrown through a profiled call");
}

bool catches() {
  try {
    throwing();
  } catch (const std::runtime_error&) {
    return true;
  }
  return false;
}

void call_library(const char* path) {
  void* library = dlopen(path, RTLD_NOW);
  require(library != nullptr, "the library loads");
  reinterpret_cast<void (*)()>(dlsym(library, "in_library"))();
  require(dlclose(library) == 0, "the library unloads");
}

ucontext_t scheduler;
ucontext_t fiber;

[[nexus::profile]] void in_fiber() {
  work();
  swapcontext(&fiber, &scheduler);
  work();
}

void run_fiber() {
  static char stack[256 * 1024];
  getcontext(&fiber);
  fiber.uc_stack = {stack, 0, sizeof stack};
  fiber.uc_link = &scheduler;
  makecontext(&fiber, in_fiber, 0);
  swapcontext(&scheduler, &fiber);
  work();
  swapcontext(&scheduler, &fiber);
}

[[nexus::profile]] void after_fork() { work(); }
[[nexus::profile]] void after_exec() { work(); }

// Each child has its own folder, since process ids come round again.
void run_child(long round) {
  const std::string folder = "child-" + std::to_string(round);
  const pid_t child = fork();
  require(child >= 0, "fork works");
  if (child == 0) {
    require(mkdir(folder.c_str(), 0777) == 0 && chdir(folder.c_str()) == 0, "the child has a folder");
    after_fork();
    after_fork();
    execl("/proc/self/exe", "soak", nullptr);
    _exit(1);
  }
  int status = 0;
  require(waitpid(child, &status, 0) == child && status == 0, "the child ends well");
}

[[nexus::profile]] void whole_round(long round, const char* library) {
  churn_threads();
  require(catches(), "the exception arrives");
  call_library(library);
  run_fiber();
  if (round % kRoundsPerChild == 1) run_child(round);
}

[[nexus::profile("slower_than=1ms")]] void resting() {
  std::this_thread::sleep_for(std::chrono::milliseconds(15));
}

// Another thread frees all of a round's blocks but one, which the next round does.
void* blocks[kBlocks];
[[nexus::profile("threads=caller")]] void allocating() {
  free(blocks[0]);
  for (void*& block : blocks) block = malloc(kBlockSize);
}

void hand_over_blocks() {
  allocating();
  const std::jthread freeing([] { std::for_each(blocks + 1, blocks + kBlocks, free); });
}

// The lock is freed while samples still ask who holds it, and its holder is a new thread that makes no call.
[[nexus::profile("locks=on")]] void contending(long round) {
  const auto mutex = std::make_unique<std::mutex>();
  std::latch is_held(1);
  const std::jthread holder([&] {
    const std::scoped_lock lock(*mutex);
    is_held.count_down();
    if (round % 2 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(2));
    work();
  });
  is_held.wait();
  const std::scoped_lock lock(*mutex);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    after_exec();
    return 0;
  }
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(std::stol(argv[1]));
  for (long round = 0; std::chrono::steady_clock::now() < end; ++round) {
    whole_round(round, argv[2]);
    contending(round);
    hand_over_blocks();
    resting();
    if (round == 0) dprintf(STDOUT_FILENO, "%d\n", collector_pid());
    dprintf(STDOUT_FILENO, ".");
  }
}
