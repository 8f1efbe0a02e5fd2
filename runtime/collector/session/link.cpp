#include "collector/session/link.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>

#include "collector/system/threads.h"

namespace nexus::collector {

std::shared_ptr<Link> Link::open(int memory) {
  struct stat status{};
  if (fstat(memory, &status) != 0 || fcntl(memory, F_GET_SEALS) < 0 || status.st_size < 4096) return nullptr;
  base::Descriptor file(::open(base::path_of_descriptor(memory).c_str(), O_RDWR | O_CLOEXEC));
  const auto size = static_cast<size_t>(status.st_size);
  void* start =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, file ? file.get() : memory, 0);
  if (start == MAP_FAILED) return nullptr;
  madvise(start, size, MADV_DONTDUMP);
  return std::make_shared<Link>(std::move(file), std::span(static_cast<std::byte*>(start), size));
}

Link::~Link() { munmap(memory_.data(), memory_.size()); }

const char* Link::flaw() const {
  if (!file_) return "the collector needs /proc";
  const bool fits = header().magic == wire::kMagic && header().version == wire::kVersion &&
                    memory_.size() >= sizeof(wire::Header);
  return fits ? nullptr : "the collector and the runtime are of different releases";
}

void Link::watch(pid_t pid) {
  pid_ = pid;
  process_ = open_process(pid);
}

// The program's mapping holds a lock until it execs or dies.
void Link::ring_when_broken() {
  if (!are_threads_plentiful()) return;
  start_small_thread([self = shared_from_this()] {
    while (flock(self->file_.get(), LOCK_SH) != 0 && errno == EINTR) {
    }
    self->broken_ns_ = base::read_clock(CLOCK_REALTIME);
    self->header().doorbell.fetch_add(1);
    base::futex_wake(self->header().doorbell);
  });
}

// A process that shares the program's memory, or one that it forked while the mapping was being made, keeps the lock
// alive.
bool Link::is_broken() {
  const uint64_t now_ns = base::read_clock(CLOCK_REALTIME);
  if (broken_ns_ != 0) return true;
  if (has_died(pid_, process_.get(), 0) || flock(file_.get(), LOCK_SH | LOCK_NB) == 0) {
    broken_ns_ = now_ns;
    return true;
  }
  intact_ns_ = now_ns;
  return false;
}

LifeSign::LifeSign(wire::Header& header) {
  entry_.next = &head_.list;
  head_.list.next = &entry_;
  head_.futex_offset =
      reinterpret_cast<intptr_t>(&header.collector_life) - reinterpret_cast<intptr_t>(&entry_);
  size_t size = 0;
  syscall(SYS_get_robust_list, 0, &libcs_head_, &size);
  if (syscall(SYS_set_robust_list, &head_, sizeof head_) == 0) header.collector_life.store(gettid());
}

LifeSign::~LifeSign() { syscall(SYS_set_robust_list, libcs_head_, sizeof head_); }

bool has_died(pid_t pid, int process, int timeout_ms) {
  const auto is_missing = [&] { return process < 0 && kill(pid, 0) != 0 && errno == ESRCH; };
  pollfd death{process, POLLIN, 0};
  return is_missing() || poll(&death, 1, timeout_ms) > 0;
}

base::Descriptor open_process(pid_t pid) {
  return base::Descriptor(static_cast<int>(syscall(SYS_pidfd_open, pid, 0)));
}

}  // namespace nexus::collector
