#include "collector/process/task_status.h"

#include <unistd.h>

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
  return read_cpu_ns(proc, tid, file);
}

std::optional<uint64_t> read_cpu_ns(const ProcFolder& proc, uint32_t tid, base::Descriptor& file) {
  std::string exact = file ? base::read_whole(file.get()) : "";
  // The file of a thread that has ended stays empty, even if another thread has got its id.
  if (exact.empty()) {
    file = proc.open_task_file(tid, "schedstat");
    exact = base::read_whole(file.get());
  }
  if (file) {
    if (!base::are_descriptors_plentiful(file.get())) file = base::Descriptor();
    return exact.empty() ? std::nullopt : std::optional(std::strtoul(exact.c_str(), nullptr, 10));
  }
  const std::optional<uint64_t> user = read_user_ns(proc, tid);
  return user ? std::optional(*user + read_stat_ns(proc, tid, StatField::SystemTime).value_or(0))
              : std::nullopt;
}

std::optional<uint64_t> read_user_ns(const ProcFolder& proc, uint32_t tid) {
  return read_stat_ns(proc, tid, StatField::UserTime);
}

}  // namespace nexus::collector
