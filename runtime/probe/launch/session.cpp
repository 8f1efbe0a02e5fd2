#include "probe/launch/session.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/resource.h>

#include <cstring>

#include "probe/core/clock.h"
#include "probe/core/file_name.h"
#include "probe/core/messages.h"
#include "probe/core/shared_memory.h"
#include "probe/core/startup.h"
#include "probe/launch/join.h"
#include "probe/launch/spawn.h"
#include "probe/system/libc.h"

namespace nexus::probe {

NEXUS_PER_PROCESS PerProcess<Session> session;

namespace {

constexpr uint64_t kPatience = 5 * sys::kSecond;
constexpr uint64_t kSmallestSize = uint64_t{2} << 20;
constexpr uint64_t kLargestSize = uint64_t{16} << 30;
// With less than these the collector could not even be loaded, or would have no way to tell why it stops.
constexpr uint64_t kLeastAddressSpace = uint64_t{48} << 20;
constexpr uint64_t kLeastData = uint64_t{8} << 20;
constexpr uint64_t kFewestDescriptors = 20;
constexpr std::string_view kCollectorHasDied = "the collector has died; the files stay as last written";

// A child of fork keeps its parent's clock and paths.
void complete_setup(wire::Setup& setup) {
  setup.pid = process().pid;
  setup.proc_pid = sys::id_in_proc("/proc/self");
  setup.forked = static_cast<uint8_t>(setup.pid != program.loaded_by_pid);
  setup.parent_pid = setup.forked != 0 ? program.forking_pid.load(std::memory_order_relaxed) : 0;
  setup.withholds_stderr = static_cast<uint8_t>(!collector_may_hold_stderr());
  if (setup.ns_per_count != 0) return;
  static constinit PathText path;
  const options::Settings& settings = process_settings();
  if (traces_to_file() && resolve_file(settings.dir.text, trace_file(), path)) {
    std::memcpy(setup.trace_file, path.c_str(), path.view().size());
  }
  if (const char* folder = secure_getenv(wire::kRunFolderVariable)) {
    std::memcpy(setup.run_folder, folder, strnlen(folder, wire::kPathSize - 1));
  }
  calibrate_clock(setup);
}

// The collector maps all of it, under the same limits.
uint64_t shared_size() {
  return std::min({kLargestSize, sys::limit_of(RLIMIT_FSIZE), sys::limit_of(RLIMIT_AS) / 8}) &
         ~(program.page_size - 1);
}

std::string_view cause_of(int error) {
  if (error == ENOLCK) return "the program has locked all the memory that it may (ulimit -l)";
  const std::string_view shortage = sys::shortage_behind(error);
  const char* words = libc::describe_error(error);
  return !shortage.empty() || words == nullptr ? shortage : words;
}

// Returns the error that the collector would meet under the program's limits, or 0.
int foreseen_shortage() {
  rlimit files{};
  sys::call(SYS_prlimit64, 0, RLIMIT_NOFILE, 0, &files);
  if (sys::limit_of(RLIMIT_FSIZE) < kSmallestSize) return EFBIG;
  if (sys::limit_of(RLIMIT_AS) < kLeastAddressSpace || sys::limit_of(RLIMIT_DATA) < kLeastData) return ENOMEM;
  return files.rlim_max < kFewestDescriptors ? EMFILE : 0;
}

// The mapping keeps the lock after the descriptor is closed, until exec or death. That is what the collector
// waits for. Returns a descriptor, or a negative errno.
long make_memory(wire::Header*& header) {
  if (const int shortage = foreseen_shortage(); shortage != 0) return -shortage;
  const long memory = sys::call(SYS_memfd_create, "nexus", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  if (memory < 0) return memory;
  const uint64_t size = shared_size();
  const long start = shared_memory->map(static_cast<int>(memory), size, sizeof *header);
  long result = start < 0 ? start : sys::call(SYS_ftruncate, memory, size);
  sys::call(SYS_fcntl, memory, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL);
  if (result == 0) result = sys::call(SYS_flock, memory, LOCK_EX);
  if (result != 0) {
    sys::call(SYS_close, memory);
    // EAGAIN would pass for the limit on processes.
    return result == -EAGAIN ? -ENOLCK : result;
  }
  header = reinterpret_cast<wire::Header*>(start);
  header->magic = wire::kMagic;
  header->version = wire::kVersion;
  header->setup = program.setup;
  header->paused.store(static_cast<uint32_t>(program.paused.load()));
  if (program.paused.load()) header->time_paused.store(wire::Stopwatch::running_since(0));
  header->end_magic = wire::kMagic;
  return memory;
}

// `memory` may be the error of make_memory. Returns false, with a warning, if there will be no collector.
bool start_collector(int memory, int trace) {
  const char* collector = find_collector();
  if (collector == nullptr || !can_spawn()) return false;
  const long result = memory < 0 ? memory : spawn_collector(collector, memory, trace);
  if (result != 0) {
    say({"cannot start the collector ", collector, ": ", cause_of(static_cast<int>(-result)),
         "; nothing is recorded"});
  } else if (program.setup.log != 0) {
    say({"started the collector ", collector});
  }
  return result == 0;
}

bool open_session(CatchUp catch_up) {
  if (program.cannot_start_collector.load()) {
    say({"nothing is recorded, as the program's seccomp filter forbids starting a collector"});
    return false;
  }
  complete_setup(program.setup);
  // Before Nexus opens anything, which could take the number.
  const bool is_withheld = process_settings().trace_file.text.empty() && !collector_may_trace_to_stderr();
  const int trace = is_withheld ? -1 : descriptor_named_by(program.setup.trace_file);
  wire::Header* header = nullptr;
  const auto memory = static_cast<int>(make_memory(header));
  const bool has_joined = memory >= 0 && join_family(*header, memory, trace);
  const bool has_collector = has_joined || start_collector(memory, trace);
  if (memory >= 0) sys::call(SYS_close, memory);
  if (!has_collector) {
    shared_memory->unmap();
    return false;
  }
  if (has_joined && program.setup.log != 0) say({"joined the collector of a related process"});
  process().shared.store(header, std::memory_order_release);
  return (has_joined && catch_up == CatchUp::Later) || ask_collector(&wire::Header::catch_up);
}

// A process that nobody has reaped yet can still be signalled, but its pidfd is readable.
bool has_died(int pid) {
  const long handle = valgrind::is_running() ? -ENOSYS : sys::call(SYS_pidfd_open, pid, 0);
  if (handle < 0) return sys::call(SYS_kill, pid, 0) == -ESRCH;
  pollfd death{static_cast<int>(handle), POLLIN, 0};
  timespec at_once{};
  const bool is_dead = sys::call(SYS_ppoll, &death, 1, &at_once, 0, 0) > 0;
  sys::call(SYS_close, handle);
  return is_dead;
}

// A collector that cannot finish an answer may still be making room in rings.
uint32_t progress_for(bool room) {
  return shared().progress.load() + (room ? shared().trace_progress.load() : 0);
}

// Follows one wait for the collector.
class Patience {
 public:
  static constexpr uint64_t kSlice = 20 * sys::kMillisecond;

  explicit Patience(bool is_for_trace) : is_for_trace_(is_for_trace) {}

  // Ask before each slice of waiting. False, after one warning, once the collector is dead or stuck.
  bool lasts() {
    const wire::Header& header = shared();
    const uint32_t progress = progress_for(is_for_trace_);
    if (header.refused.load() == wire::kRefused) return give_up({});
    if (header.magic != wire::kMagic)
      return give_up("the program has overwritten Nexus's memory; recording has stopped");
    const uint32_t life = header.collector_life.load();
    if ((life & FUTEX_OWNER_DIED) != 0) return give_up(kCollectorHasDied);
    // A collector that was only stopped may come back.
    if ((is_for_trace_ ? session->room_given_up_at : session->answer_given_up_at).load() ==
        uint64_t{progress} + 1)
      return false;

    if (const uint32_t error = header.start_error.load(); error != 0 && progress == 0) {
      return give_up("nothing is recorded, as the collector cannot be started: ",
                     cause_of(static_cast<int>(error)));
    }
    const uint64_t now = monotonic_ns();
    if (progress_at_ns_ == 0 || progress != progress_) {
      progress_ = progress;
      progress_at_ns_ = now;
      return true;
    }
    // A collector that is still being loaded has no futex yet.
    const auto pid = static_cast<int>(header.collector_pid.load());
    if (life == 0 && pid > 0 && has_died(pid)) return give_up(kCollectorHasDied);
    return now - progress_at_ns_ < kPatience ||
           give_up("the collector has not answered for 5 seconds; going on without it");
  }

 private:
  [[nodiscard]] bool give_up(std::string_view why, std::string_view detail = {}) const {
    if (is_for_trace_) session->room_given_up_at.store(uint64_t{progress_for(true)} + 1);
    session->answer_given_up_at.store(uint64_t{progress_for(false)} + 1);
    warn_once(Warning::Collector, why, detail);
    return false;
  }

  bool is_for_trace_;
  uint32_t progress_ = 0;
  uint64_t progress_at_ns_ = 0;
};

}  // namespace

bool start_session(CatchUp catch_up) {
  if (process().shared.load() == nullptr && !session->has_failed)
    session->has_failed = !open_session(catch_up);
  return !session->has_failed;
}

void let_collector_see_sleeps() {
  const auto collector = static_cast<int>(shared().collector_pid.load());
  if (shared().needs_ptracer.load() != 0 && collector > 0) sys::call(SYS_prctl, PR_SET_PTRACER, collector);
}

bool await_room(const wire::RingWriter& ring, size_t words) {
  for (Patience patience(/*is_for_trace=*/true); ring.room() < words;) {
    const uint32_t drains = ring.ring()->drains.load();
    ring.ring()->writer_waits.store(1);
    if (ring.room() >= words) break;
    if (!patience.lasts()) return false;
    ring_doorbell();
    sys::wait(ring.ring()->drains, drains, Patience::kSlice);
  }
  return true;
}

bool ask_collector(wire::Request wire::Header::* what) {
  wire::Request& counts = shared().*what;
  const uint32_t ticket = counts.asked.fetch_add(1) + 1;
  ring_doorbell();
  for (Patience patience(what == &wire::Header::flush_trace || what == &wire::Header::finish_trace);;) {
    const uint32_t done = counts.done.load(std::memory_order_acquire);
    if (static_cast<int32_t>(done - ticket) >= 0) return true;
    if (!patience.lasts()) return false;
    sys::wait(counts.done, done, Patience::kSlice);
  }
}

}  // namespace nexus::probe
