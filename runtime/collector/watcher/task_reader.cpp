#include "collector/watcher/task_reader.h"

#include <absl/strings/escaping.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "collector/process/task_status.h"
#include "collector/system/proc_files.h"

namespace nexus::collector {
namespace {

using wire::ThreadState;

// A thread that changes its state during this many readings in a row is taken to run.
constexpr int kMostReadings = 2;

// The text ends in a zero. Returns how many numbers it starts with.
size_t parse_numbers(const char* text, std::span<uint64_t> numbers) {
  size_t count = 0;
  for (char* end = nullptr; count < numbers.size(); text = end, ++count) {
    numbers[count] = std::strtoull(text, &end, 0);
    if (end == text) break;
  }
  return count;
}

}  // namespace

// The text is empty if the file cannot be read, and is followed by a zero.
std::string_view TaskReader::read(File& file, std::span<char> buffer) {
  if (!file.descriptor) file.descriptor = host_.proc.open_task_file(tid_, file.name);
  const ssize_t size = pread(file.descriptor.get(), buffer.data(), buffer.size() - 1, 0);
  if (size <= 0 || !base::are_descriptors_plentiful(file.descriptor.get())) file.descriptor = {};
  const std::string_view text(buffer.data(), static_cast<size_t>(std::max<ssize_t>(size, 0)));
  buffer[text.size()] = '\0';
  return text;
}

std::optional<TaskReader::Status> TaskReader::read_status() {
  // The counts of switches come last, after masks that grow with the number of CPUs.
  std::array<char, 8192> buffer;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  const std::string_view text = read(status_, buffer);
  const std::string_view state = status_value(text, "State");
  if (state.empty() || state[0] == 'Z' || state[0] == 'X') return std::nullopt;
  const std::string_view name = status_value(text, "Name");
  if (!absl::CUnescape({name.data(), name.size()}, &latest_.name)) latest_.name = name;
  latest_.sleeps = status_number(text, "voluntary_ctxt_switches");
  return Status{state[0], latest_.sleeps, status_number(text, "nonvoluntary_ctxt_switches")};
}

// Returns whether the thread sleeps, unless the kernel hides the file. It reads "running", or has the number of the
// system call and its arguments, the stack pointer and the pc.
std::optional<bool> TaskReader::read_system_call() {
  std::array<char, 256> text{};
  std::array<uint64_t, 9> words{};
  if (read(system_call_, text).empty()) return std::nullopt;
  const size_t count = parse_numbers(text.data(), words);
  if (count < 3) return false;
  // In a system call the pc is already past the instruction; in a page fault it is not.
  latest_.registers = {words[count - 1] + (text[0] == '-' ? 1 : 0), words[count - 2], 0, 0};
  latest_.system_call = static_cast<long>(words[0]);
  std::copy_n(words.begin() + 1, latest_.arguments.size(), latest_.arguments.begin());
  if (words[0] == SYS_futex)
    latest_.futex = {words[1], static_cast<uint32_t>(words[2]), static_cast<uint32_t>(words[3]), words[4]};
  return true;
}

bool TaskReader::is_still_asleep() {
  if (const std::optional<bool> sleeps = latest_.registers.sp != 0 ? read_system_call() : std::nullopt)
    return *sleeps;
  const std::optional<Status> status = read_status();
  return status && status->state != 'R';
}

bool TaskReader::read_anew(const Progress& progress) {
  latest_.progress = progress;
  for (int reading = 0; reading < kMostReadings; ++reading) {
    latest_.time = host_.clock.now();
    latest_.registers = {};
    latest_.system_call.reset();
    latest_.futex = {};
    const std::optional<Status> status = read_status();
    if (!status) return false;
    const bool is_asleep = status->state != 'R' && read_system_call().value_or(true);
    const std::optional<Progress> later = read_progress();
    if (!later) return false;
    is_settled_ = std::exchange(latest_.progress, *later) == *later;
    if (!is_settled_) continue;
    // Without counts of arrivals, as in gVisor, a wait for a CPU cannot be seen.
    const bool runs = presence_.is_on_cpu(later->cpu_ns, later->arrivals,
                                          status->sleeps + status->preemptions, is_asleep) ||
                      later->arrivals == 0;
    latest_.state = is_asleep ? ThreadState::Asleep : runs ? ThreadState::Running : ThreadState::Runnable;
    if (status->sleeps != last_status_.sleeps || status->preemptions != last_status_.preemptions)
      latest_.has_woken = status->preemptions == last_status_.preemptions;
    last_status_ = *status;
    latest_.is_stopped = is_asleep && (status->state == 'T' || status->state == 't');
    is_settled_ = later->arrivals != 0;
    return true;
  }
  latest_.state = ThreadState::Running;
  return true;
}

bool TaskReader::update(bool is_brief) {
  const uint64_t time = host_.clock.now();
  const std::optional<Progress> progress = read_progress();
  if (!progress) return false;
  if (!is_settled_ || *progress != latest_.progress) return read_anew(*progress);
  latest_.time = time;
  if (latest_.state != ThreadState::Asleep || is_brief) return true;
  const wire::Registers before = latest_.registers;
  const bool sleeps = is_still_asleep();
  if (sleeps && latest_.registers.sp == before.sp && latest_.registers.key == before.key) return true;
  const std::optional<Progress> later = read_progress();
  return later && read_anew(*later);
}

int TaskReader::read_cpu() {
  std::array<char, 1024> buffer{};
  const std::string_view text = read(stat_, buffer);
  return text.empty() ? -1 : static_cast<int>(stat_number(text, StatField::Cpu));
}

bool may_see_sleeps(const ProcFolder& proc) { return !proc.read_task_file(proc.pid(), "syscall").empty(); }

}  // namespace nexus::collector
