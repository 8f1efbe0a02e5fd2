#include "collector/sources/task_status.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <unistd.h>

#include <cstdlib>
#include <vector>

#include "base/system.h"

namespace nexus::collector {
namespace {

constexpr uint64_t kSignalsOfGlibc = uint64_t{3} << 31;  // 32 and 33

std::optional<uint64_t> number_after(const std::string& text, std::string_view key, int base) {
  const size_t at = text.find(key);
  if (at == std::string::npos) return std::nullopt;
  return std::strtoull(&text[at + key.size()], nullptr, base);
}

// Field 14 of `stat` is user time and 15 system time.
std::optional<uint64_t> read_stat_ns(const Host& host, uint32_t tid, size_t field) {
  const std::string text = host.read_task_file(tid, "stat").value_or("");
  const size_t name_end = text.rfind(')');
  if (name_end == std::string::npos) return std::nullopt;
  const std::vector<std::string> fields = absl::StrSplit(text.substr(name_end), ' ');
  uint64_t ticks = 0;
  if (fields.size() < field || !absl::SimpleAtoi(fields[field - 2], &ticks)) return std::nullopt;
  return ticks * (base::kSecond / static_cast<uint64_t>(sysconf(_SC_CLK_TCK)));
}

}  // namespace

std::optional<TaskStatus> read_status(const Host& host, uint32_t tid) {
  const std::string text = host.read_task_file(tid, "status").value_or("");
  const std::optional<uint64_t> blocked = number_after(text, "\nSigBlk:", 16);
  if (!blocked) return std::nullopt;
  const uint64_t signal = uint64_t{1} << (host.setup().signal - 1);
  return TaskStatus{(number_after(text, "\nSigCgt:", 16).value_or(0) & signal) != 0, (*blocked & signal) != 0,
                    (*blocked & kSignalsOfGlibc) == kSignalsOfGlibc};
}

std::optional<uint64_t> read_cpu_ns(const Host& host, uint32_t tid) {
  base::Descriptor file;
  return read_cpu_ns(host, tid, file);
}

std::optional<uint64_t> read_cpu_ns(const Host& host, uint32_t tid, base::Descriptor& file) {
  std::string exact = file ? base::read_whole(file.get()) : "";
  // The file of a thread that has ended stays empty, even if another thread has got its id.
  if (exact.empty()) {
    file = host.open_task_file(tid, "schedstat");
    exact = base::read_whole(file.get());
  }
  if (file) {
    if (!base::are_descriptors_plentiful(file.get())) file = base::Descriptor();
    return exact.empty() ? std::nullopt : number_after(exact, "", 10);
  }
  const std::optional<uint64_t> user = read_user_ns(host, tid);
  return user ? std::optional(*user + read_stat_ns(host, tid, 15).value_or(0)) : std::nullopt;
}

std::optional<uint64_t> read_user_ns(const Host& host, uint32_t tid) { return read_stat_ns(host, tid, 14); }

}  // namespace nexus::collector
