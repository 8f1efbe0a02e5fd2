#include "collector/process/task_status.h"

#include <unistd.h>

#include <array>
#include <cstdlib>

#include "collector/system/proc_files.h"

namespace nexus::collector {
namespace {

constexpr uint64_t kSignalsOfGlibc = uint64_t{3} << 31;  // 32 and 33

std::optional<uint64_t> read_stat_ns(const ProcFolder& proc, uint32_t tid, StatField field) {
  const std::string text = proc.read_task_file(tid, "stat");
  if (text.empty()) return std::nullopt;
  return stat_number(text, field) * (base::kSecond / static_cast<uint64_t>(sysconf(_SC_CLK_TCK)));
}

}  // namespace

std::optional<TaskStatus> read_status(const ProcFolder& proc, uint32_t tid, uint32_t signal) {
  const std::string text = proc.read_task_file(tid, "status");
  if (status_value(text, "SigBlk").empty()) return std::nullopt;
  const uint64_t blocked = status_number(text, "SigBlk", 16);
  const uint64_t bit = uint64_t{1} << (signal - 1);
  return TaskStatus{(status_number(text, "SigCgt", 16) & bit) != 0, (blocked & bit) != 0,
                    (blocked & kSignalsOfGlibc) == kSignalsOfGlibc};
}

std::optional<uint64_t> read_cpu_ns(const ProcFolder& proc, uint32_t tid) {
  base::Descriptor file;
  const std::optional<Progress> progress = read_progress(proc, tid, file);
  return progress ? std::optional(progress->cpu_ns) : std::nullopt;
}

std::optional<Progress> read_progress(const ProcFolder& proc, uint32_t tid, base::Descriptor& file) {
  std::array<char, 80> text{};
  const auto read = [&] { return file && pread(file.get(), text.data(), text.size() - 1, 0) > 0; };
  // The file of a thread that has ended stays empty, even if another thread has got its id.
  bool is_read = read();
  if (!is_read) {
    file = proc.open_task_file(tid, "schedstat");
    is_read = read();
  }
  if (file) {
    if (!base::are_descriptors_plentiful(file.get())) file = base::Descriptor();
    char* next = text.data();
    std::array<uint64_t, 3> numbers{};
    for (uint64_t& number : numbers) number = std::strtoull(next, &next, 10);
    return is_read ? std::optional(Progress{numbers[0], numbers[2], numbers[1]}) : std::nullopt;
  }
  const std::optional<uint64_t> user_ns = read_user_ns(proc, tid);
  if (!user_ns) return std::nullopt;
  return Progress{*user_ns + read_stat_ns(proc, tid, StatField::SystemTime).value_or(0), 0};
}

std::optional<uint64_t> read_user_ns(const ProcFolder& proc, uint32_t tid) {
  return read_stat_ns(proc, tid, StatField::UserTime);
}

uint64_t read_process_cpu_ns(uint32_t pid) {
  clockid_t clock{};
  return clock_getcpuclockid(static_cast<pid_t>(pid), &clock) == 0 ? base::read_clock(clock) : 0;
}

}  // namespace nexus::collector
