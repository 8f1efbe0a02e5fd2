#include "collector/session/collect.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "collector/log.h"
#include "collector/session/session.h"
#include "collector/session/shortages.h"

namespace nexus::collector {
namespace {

// Signals that are meant for the program's whole group or service must not cost it its files.
void ignore_signals() {
  for (const int signal : {SIGPIPE, SIGXFSZ, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGTTOU}) {
    std::signal(signal, SIG_IGN);
  }
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

base::Descriptor inherited(int number) { return base::Descriptor(fcntl(number, F_GETFD) >= 0 ? number : -1); }

std::span<std::byte> map_memory(int file) {
  struct stat status{};
  if (fstat(file, &status) != 0 || fcntl(file, F_GET_SEALS) < 0 || status.st_size < 4096) return {};
  const auto size = static_cast<size_t>(status.st_size);
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, file, 0);
  if (memory == MAP_FAILED) return {};
  madvise(memory, size, MADV_DONTDUMP);
  return {static_cast<std::byte*>(memory), size};
}

// The program's mapping holds a lock until it execs or dies. A process that shares its memory, or one that it
// forked while the mapping was being made, keeps the lock alive, so its death is watched for as well.
void watch_host(Host& host, int memory, std::atomic<bool>& is_gone) {
  const auto tell = [&host, &is_gone] {
    is_gone = true;
    host.header().doorbell.fetch_add(1);
    base::futex_wake(host.header().doorbell);
  };
  std::thread([=] {
    while (flock(memory, LOCK_SH) != 0 && errno == EINTR) {
    }
    tell();
  }).detach();
  const auto pid = static_cast<pid_t>(host.setup().pid);
  std::thread([=, process = static_cast<int>(syscall(SYS_pidfd_open, pid, 0))] {
    pollfd death{process, POLLIN, 0};
    while (poll(&death, 1, 500) <= 0 && (kill(pid, 0) == 0 || errno != ESRCH)) {
    }
    tell();
  }).detach();
}

}  // namespace

int collect() {
  ProcessFiles files{inherited(wire::kMapsDescriptor), inherited(wire::kProgramMemoryDescriptor)};
  // The inherited descriptor holds the program's lock, which must not outlive the program.
  const base::Descriptor file(
      open(base::path_of_descriptor(wire::kMemoryDescriptor).c_str(), O_RDWR | O_CLOEXEC));
  const std::span<std::byte> memory = map_memory(file ? file.get() : wire::kMemoryDescriptor);
  if (memory.empty()) {
    say("`nexus collect` is for the runtime, which starts it by itself");
    return 2;
  }
  ignore_signals();
  auto& header = *reinterpret_cast<wire::Header*>(memory.data());
  if (!file || header.magic != wire::kMagic || header.version != wire::kVersion ||
      memory.size() < sizeof header) {
    say(file ? "the collector and the runtime are of different releases; nothing is recorded"
             : "the collector needs /proc; nothing is recorded");
    header.refused.store(wire::kRefused);
    return 2;
  }
  close(wire::kMemoryDescriptor);
  make_the_most_of_limits();
  give_up_on_shortage(header);
  // Holding the program's folder would keep its file system from being unmounted.
  [[maybe_unused]] const int moved = chdir("/");

  Host host(memory);
  if (host.setup().log != 0) enable_log();
  // `nexus run` waits until no collector holds this.
  const base::Descriptor run_folder(open(host.setup().run_folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (run_folder) flock(run_folder.get(), LOCK_SH);
  std::atomic<bool> host_is_gone = false;
  watch_host(host, file.get(), host_is_gone);
  Session session(host, std::move(files));
  session.run(host_is_gone);
  // The watching threads cannot be joined, and nothing is left to save.
  _exit(0);
}

}  // namespace nexus::collector
