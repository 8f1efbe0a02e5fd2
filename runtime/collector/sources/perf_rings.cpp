#include "collector/sources/perf_rings.h"

#include <absl/strings/str_cat.h>
#include <asm/perf_regs.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>

#include "collector/sources/perf_event.h"
#include "collector/system/threads.h"
#include "wire/signature.h"

namespace nexus::collector {
namespace {

// The kernel writes registers in the order of their numbers.
#if defined(__x86_64__)
constexpr uint64_t kRegisterMask = ((2U << PERF_REG_X86_IP) - 1) | 0xffU << PERF_REG_X86_R8;
struct UserRegisters {
  uint64_t ax, bx, cx, dx, si, di, fp, sp, pc, r8, r9, r10, r11, r12, r13, r14, r15;
  [[nodiscard]] wire::Registers interrupted() const { return {pc + 1, sp, fp, 0}; }
  [[nodiscard]] std::vector<uint64_t> general() const {
    return {ax, dx, cx, bx, si, di, fp, sp, r8, r9, r10, r11, r12, r13, r14, r15};
  }
};
#else
constexpr uint64_t kRegisterMask = (uint64_t{2} << PERF_REG_ARM64_PC) - 1;
struct UserRegisters {
  uint64_t x[29], fp, link, sp, pc;
  [[nodiscard]] wire::Registers interrupted() const { return {pc + 1, sp, fp, wire::strip_signature(link)}; }
  [[nodiscard]] std::vector<uint64_t> general() const { return {std::begin(x), std::end(x)}; }
};
#endif

constexpr size_t kSmallestRing = size_t{64} << 10;
constexpr size_t kMostInAllRings = size_t{64} << 20;
constexpr size_t kMostQueuedBytes = size_t{256} << 20;
// A record's size has 16 bits.
constexpr size_t kLargestStack = size_t{63} << 10;
constexpr size_t kSmallestStack = size_t{8} << 10;

base::Descriptor open_event(perf_event_attr& attributes, uint32_t tid, int cpu) {
  return base::Descriptor(
      static_cast<int>(syscall(SYS_perf_event_open, &attributes, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC)));
}

perf_event_attr software_event(uint64_t kind) {
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = PERF_TYPE_SOFTWARE;
  attributes.config = kind;
  attributes.exclude_kernel = 1;
  attributes.exclude_hv = 1;
  attributes.use_clockid = 1;
  attributes.clockid = CLOCK_MONOTONIC;
  return attributes;
}

// Before Linux 5.13 an event that new threads inherit goes to new processes too.
void keep_from_new_processes([[maybe_unused]] perf_event_attr& attributes, [[maybe_unused]] bool keeps) {
#ifdef PERF_ATTR_SIZE_VER7
  attributes.inherit_thread = keeps ? 1 : 0;
#endif
}

// Reads the bytes of one record, which may wrap around the end of the ring.
class RecordReader {
 public:
  RecordReader(std::span<const std::byte> ring, uint64_t position) : ring_(ring), position_(position) {}

  void copy(void* to, size_t size) {
    const size_t start = position_ % ring_.size();
    const size_t first = std::min(size, ring_.size() - start);
    std::memcpy(to, &ring_[start], first);
    std::memcpy(static_cast<std::byte*>(to) + first, ring_.data(), size - first);
    position_ += size;
  }
  template <class Item>
  Item next() {
    Item item;
    copy(&item, sizeof item);
    return item;
  }
  [[nodiscard]] RecordReader after(size_t size) const { return {ring_, position_ + size}; }

 private:
  std::span<const std::byte> ring_;
  uint64_t position_;
};

// Every record has these: a sample at its start, the others at their end.
struct Identity {
  uint32_t pid, tid;
  uint64_t time_ns, event;
};

PerfReport report_of(PerfReport::Kind kind, const Identity& identity) {
  PerfReport report;
  report.kind = kind;
  report.time_ns = identity.time_ns;
  report.pid = identity.pid;
  report.tid = identity.tid;
  report.event = identity.event;
  return report;
}

PerfReport read_sample(RecordReader& record) {
  PerfReport sample = report_of(PerfReport::Kind::Sample, record.next<Identity>());
  sample.period_ns = record.next<uint64_t>();
  if (record.next<uint64_t>() != PERF_SAMPLE_REGS_ABI_64) return sample;
  const auto registers = record.next<UserRegisters>();
  sample.registers = registers.interrupted();
  sample.general_registers = registers.general();
  // All the room that was asked for is there, and then how much of it is filled.
  const auto room = record.next<uint64_t>();
  sample.stack.resize(room != 0 ? std::min(room, record.after(room).next<uint64_t>()) / 8 : 0);
  if (!sample.stack.empty()) record.copy(sample.stack.data(), sample.stack.size() * 8);
  return sample;
}

std::optional<PerfReport> read_report(const perf_event_header& header, RecordReader record) {
  using Kind = PerfReport::Kind;
  if (header.type == PERF_RECORD_SAMPLE) return read_sample(record);
  const auto identity = [&] {
    return record.after(header.size - sizeof header - sizeof(Identity)).next<Identity>();
  };
  // A throttle ends by the thread's next tick, so the record of its end adds nothing.
  if (header.type == PERF_RECORD_THROTTLE) return report_of(Kind::Throttle, identity());
  if (header.type != PERF_RECORD_COMM && header.type != PERF_RECORD_FORK && header.type != PERF_RECORD_EXIT)
    return std::nullopt;
  PerfReport report = report_of(header.type == PERF_RECORD_FORK ? Kind::Birth : Kind::Death, identity());
  report.pid = record.next<uint32_t>();
  if (header.type != PERF_RECORD_COMM) {
    report.tid = record.after(sizeof(uint32_t)).next<uint32_t>();
    report.parent = record.after(2 * sizeof(uint32_t)).next<uint32_t>();
    return report;
  }
  report.kind = (header.misc & PERF_RECORD_MISC_COMM_EXEC) != 0 ? Kind::Exec : Kind::Rename;
  report.tid = record.next<uint32_t>();
  for (char letter = 0; (letter = record.next<char>()) != '\0';) report.name += letter;
  return report;
}

}  // namespace

PerfRings::PerfRings(uint64_t period_ns, size_t largest_ring)
    : sampling_(software_event(PERF_COUNT_SW_TASK_CLOCK)), largest_ring_(largest_ring) {
  set_period(period_ns);
  sampling_.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_PERIOD |
                          PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  sampling_.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  sampling_.sample_regs_user = kRegisterMask;
  sampling_.sample_id_all = 1;
  sampling_.task = sampling_.comm = sampling_.comm_exec = 1;
}

void PerfRings::set_period(uint64_t period_ns) {
  const uint64_t shortest_ns = shortest_perf_period_ns();
  const std::scoped_lock lock(mutex_);
  // This too must be a little off the round period, but on the longer side.
  sampling_.sample_period =
      period_ns < shortest_ns ? (2 * shortest_ns) - off_round(shortest_ns, period_ns) : period_ns;
}

absl::StatusOr<std::unique_ptr<PerfRings>> PerfRings::open(uint64_t period_ns, size_t largest_ring,
                                                           const Cpus& cpus) {
  std::unique_ptr<PerfRings> rings(new PerfRings(period_ns, largest_ring));
  if (absl::Status status = rings->cover(cpus); !status.ok()) return status;
  perf_event_attr trial = software_event(PERF_COUNT_SW_DUMMY);
  trial.exclude_kernel = 0;
  rings->sampling_.exclude_kernel = open_event(trial, 0, -1) ? 0 : 1;
  rings->stop_ = base::Descriptor(eventfd(0, EFD_CLOEXEC));
  if (!rings->stop_) return absl::ResourceExhaustedError("too few descriptors; raise ulimit -n");
  if (!try_to_start([&] { rings->drainer_ = std::thread(&PerfRings::drain_until_stopped, rings.get()); }))
    return absl::ResourceExhaustedError("no room for a thread; raise ulimit -u");
  return rings;
}

// Each CPU that still lacks a ring keeps its allowance of locked memory, in case the threads come to use it.
size_t PerfRings::size_for_more(size_t count) const {
  const size_t all = rings_.size() + count;
  size_t size = std::min(kMostInAllRings / all, largest_ring_);
  if (all < online_cpus()) {
    size_t lockable = lockable_bytes();
    for (const Ring& ring : rings_)
      lockable -= std::min(lockable, ring.size - std::min(ring.size, kRingAllowance));
    size = std::min(size, kRingAllowance + (lockable / count));
  }
  return std::bit_floor(std::max(size, kSmallestRing));
}

absl::Status PerfRings::cover(Cpus cpus) {
  for (const Ring& ring : rings_) cpus.erase(ring.cpu);
  if (cpus.empty()) return absl::OkStatus();
  size_t size = size_for_more(cpus.size());
  absl::StatusOr<std::vector<Ring>> more = map_rings(cpus, size);
  while (absl::IsResourceExhausted(more.status()) && size > kSmallestRing) more = map_rings(cpus, size /= 2);
  if (!more.ok()) return more.status();
  const std::scoped_lock lock(mutex_);
  std::ranges::move(*more, std::back_inserter(rings_));
  return absl::OkStatus();
}

// The rings belong to silent events on this thread, so they outlast the threads that write into them.
absl::StatusOr<std::vector<PerfRings::Ring>> PerfRings::map_rings(const Cpus& cpus, size_t size) const {
  perf_event_attr owner = software_event(PERF_COUNT_SW_DUMMY);
  owner.disabled = 1;
  // Waking a reader costs the sampled thread a second interrupt, so it is done as seldom as the kernel allows.
  owner.watermark = 1;
  owner.wakeup_watermark = static_cast<uint32_t>(size);
  // A sample takes all its room in the ring, however shallow the stack, and a ring must last for some milliseconds.
  const size_t samples = std::max<size_t>(16, 8 * base::kMillisecond / period_ns());
  const size_t stack_size = std::clamp(size / samples, kSmallestStack, kLargestStack) & ~size_t{7};
  const size_t mapped_size = size + static_cast<size_t>(getpagesize());
  std::vector<Ring> rings;
  for (const int cpu : cpus) {
    base::Descriptor event = open_event(owner, 0, cpu);
    if (!event && errno == ENODEV) continue;
    if (!event) {
      const std::string cause = std::strerror(errno);
      return absl::PermissionDeniedError(
          absl::StrCat("perf events are refused (", cause, "). ", how_to_allow_perf_events()));
    }
    void* memory = mmap(nullptr, mapped_size, PROT_READ | PROT_WRITE, MAP_SHARED, event.get(), 0);
    if (memory == MAP_FAILED) {
      return absl::ResourceExhaustedError(
          "too little memory may be locked for perf's rings; raise ulimit -l, or end your other profilers");
    }
    rings.push_back(
        {cpu, std::move(event), {static_cast<std::byte*>(memory), Unmap{mapped_size}}, size, stack_size});
  }
  return rings;
}

void PerfRings::Unmap::operator()(std::byte* memory) const { munmap(memory, size); }

PerfRings::~PerfRings() {
  if (!drainer_.joinable()) return;
  eventfd_write(stop_.get(), 1);
  drainer_.join();
}

size_t PerfRings::stack_size() const {
  size_t size = kLargestStack;
  for (const Ring& ring : rings_) size = std::min(size, ring.stack_size);
  return size;
}

bool PerfRings::open_events(uint32_t tid, Reach reach, Events& events) {
  perf_event_attr attributes = sampling_;
  attributes.inherit = reach == Reach::AndItsNewThreads ? 1 : 0;
  keep_from_new_processes(attributes, attributes.inherit != 0);
  const size_t earlier = events.size();
  for (const Ring& ring : std::span(rings_).subspan(earlier)) {
    attributes.sample_stack_user = static_cast<uint32_t>(ring.stack_size);
    base::Descriptor event = open_event(attributes, tid, ring.cpu);
    if (!event && errno == EINVAL && attributes.inherit != 0) {
      keep_from_new_processes(attributes, false);
      event = open_event(attributes, tid, ring.cpu);
    }
    if (!event || ioctl(event.get(), PERF_EVENT_IOC_SET_OUTPUT, ring.owner.get()) != 0) {
      const int error = errno;
      events.resize(earlier);
      errno = error;
      return false;
    }
    events.push_back(std::move(event));
  }
  return true;
}

// An event is enabled while its threads run on any CPU, and running while they are on its own.
int64_t PerfRings::time_elsewhere_ns(const Events& events) {
  int64_t ns = 0;
  for (const base::Descriptor& event : events) {
    struct {
      int64_t count, enabled_ns, running_ns;
    } times{};
    if (!event || read(event.get(), &times, sizeof times) != sizeof times) continue;
    ns += (&event == events.data() ? times.enabled_ns : 0) - times.running_ns;
  }
  return ns;
}

void PerfRings::drain(uint32_t ring) {
  std::byte* memory = rings_[ring].memory.get();
  auto& control = *reinterpret_cast<perf_event_mmap_page*>(memory);
  const std::span<const std::byte> data(memory + getpagesize(), rings_[ring].size);
  const uint64_t head = __atomic_load_n(&control.data_head, __ATOMIC_ACQUIRE);
  contents_.was_full |= head - control.data_tail + (2 * rings_[ring].stack_size) > data.size();
  for (uint64_t tail = control.data_tail; tail < head;) {
    RecordReader record(data, tail);
    const auto header = record.next<perf_event_header>();
    tail += header.size;
    if (header.type == PERF_RECORD_LOST) {
      contents_.lost += record.after(sizeof(uint64_t)).next<uint64_t>();
    } else if (header.type == PERF_RECORD_SAMPLE && queued_bytes_ > kMostQueuedBytes) {
      ++contents_.lost;
      contents_.was_full = true;
    } else if (std::optional<PerfReport> report = read_report(header, record)) {
      report->ring = ring;
      queued_bytes_ += sizeof *report + (report->stack.size() * 8);
      contents_.reports.push_back(std::move(*report));
    }
    __atomic_store_n(&control.data_tail, tail, __ATOMIC_RELEASE);
  }
}

void PerfRings::drain_until_stopped() {
  const size_t online = online_cpus();
  timespec pause{};
  for (pollfd stop{stop_.get(), POLLIN, 0}; ppoll(&stop, 1, &pause, nullptr) <= 0;) {
    const std::scoped_lock lock(mutex_);
    // A ring that is added during a pause may be a small one.
    uint64_t pause_ns = (rings_.size() < online ? 10 : 100) * base::kMillisecond;
    for (uint32_t ring = 0; ring < rings_.size(); ++ring) {
      drain(ring);
      // Each CPU runs one thread at a time, which bounds how fast its ring can fill.
      pause_ns = std::min(pause_ns, rings_[ring].size / rings_[ring].stack_size * period_ns() / 4);
    }
    pause.tv_nsec = static_cast<long>(pause_ns);
  }
}

PerfRings::Contents PerfRings::take() {
  std::unique_lock lock(mutex_);
  for (uint32_t ring = 0; ring < rings_.size(); ++ring) drain(ring);
  Contents contents = std::exchange(contents_, {});
  queued_bytes_ = 0;
  lock.unlock();
  std::ranges::sort(contents.reports, {}, &PerfReport::time_ns);
  return contents;
}

}  // namespace nexus::collector
