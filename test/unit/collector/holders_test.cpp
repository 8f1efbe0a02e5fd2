// The watcher's looks at a lock of this very process.
#include "collector/watcher/holders.h"

#include <fcntl.h>
#include <sys/syscall.h>

#include <filesystem>
#include <functional>
#include <thread>

#include "paper_probe.h"

namespace {

// It runs once, after the thread's next reading of a file or of the memory.
thread_local std::function<void()> after_next_reading;

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" ssize_t pread(int file, void* buffer, size_t size, off_t offset) {
  const ssize_t result = syscall(SYS_pread64, file, buffer, size, offset);
  if (after_next_reading) std::exchange(after_next_reading, nullptr)();
  return result;
}

namespace nexus::collector {
namespace {

struct HeldLock : testing::Test, PaperProbe {
  HeldLock() {
    host.proc = ProcFolder(host.setup.pid, host.setup.pid);
    waiter.state = wire::ThreadState::Asleep;
    waiter.sleep.since = UINT64_MAX;  // so that a look is always due
    waiter.awaited = {reinterpret_cast<uint64_t>(&words), wire::LockKind::Mutex, 0};
  }

  HoldFate look() {
    holders.follow(waiter, {++rounds, 0});
    uint64_t lost = 0;
    return looks.take(lost).at(0).hold.fate;
  }
  void hold_and_end() {
    std::thread([this] {
      words.mutex.word = words.mutex.users = 1;
      words.mutex.owner = gettid();
      look();
    }).join();
    while (std::filesystem::exists(host.proc.task_path(words.mutex.owner, ""))) std::this_thread::yield();
  }

  LockWords words{};
  ProcessMemory memory{base::Descriptor(open("/proc/self/mem", O_RDONLY | O_CLOEXEC))};
  WatchedThreads threads{host};
  CallReader calls{host, memory};
  Looks looks{memory};
  Holders holders{host, memory, threads, calls, looks};
  WatchedThread waiter{host, 1};
  uint64_t rounds = 0;
};

TEST_F(HeldLock, WasHandedOverIfItsHolderHadEndedThoughALookOverlapsTheUnlock) {
  hold_and_end();
  EXPECT_EQ(look(), HoldFate::Unknown);
  after_next_reading = [this] { words = {}; };
  EXPECT_EQ(look(), HoldFate::Unknown);
  EXPECT_EQ(look(), HoldFate::HandedOver);
}

TEST_F(HeldLock, WasReleasedIfItsHolderMayHaveEndedAfterTheUnlock) {
  hold_and_end();
  after_next_reading = [this] { words = {}; };
  EXPECT_EQ(look(), HoldFate::Unknown);
  EXPECT_EQ(look(), HoldFate::Released);
}

}  // namespace
}  // namespace nexus::collector
