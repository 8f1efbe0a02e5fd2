#include "collector/session/outside_process.h"

#include <absl/strings/str_cat.h>
#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "collector/sources/perf_limits.h"
#include "collector/system/proc_files.h"
#include "collector/unwind/memory_map.h"
#include "wire/counter.h"
#include "wire/signature.h"

namespace nexus::collector {
namespace {

std::string status_of(uint32_t pid) { return read_proc_status(std::to_string(pid)); }

// Once the main thread has ended, only the folders of the others show the process's memory and files.
std::string live_folder(uint32_t pid) {
  std::string folder = absl::StrCat("/proc/", pid, "/");
  if (access((folder + "exe").c_str(), F_OK) == 0) return folder;
  std::error_code error;
  for (std::filesystem::directory_iterator task(folder + "task", error), end; !error && task != end;
       task.increment(error)) {
    if (access((task->path() / "exe").c_str(), F_OK) == 0) return task->path().string() + "/";
  }
  return folder;
}

base::Descriptor open_of(uint32_t pid, const char* name, int flags = O_RDONLY) {
  return base::Descriptor(open((live_folder(pid) + name).c_str(), flags | O_CLOEXEC));
}

uint64_t start_of_program(uint32_t pid) {
  const std::string folder = live_folder(pid);
  std::error_code ignored;
  const std::string path = std::filesystem::read_symlink(folder + "exe", ignored);
  for (const MappedRange& range : parse_memory_map(base::read_whole(folder + "maps").value_or(""))) {
    if (range.has_file() && range.offset == 0 && path == range.path + (range.is_deleted ? " (deleted)" : ""))
      return range.start;
  }
  return 0;
}

wire::Setup setup_for(uint32_t pid, uint32_t max_depth) {
  wire::Setup setup{};
  setup.pid = pid;
  setup.machine = wire::kMachine;
  setup.max_depth = max_depth;
  setup.tick_ns = kernel_tick_ns();
  setup.address_mask = wire::address_mask();
  // The kernel tells of an exec before it has mapped the new program.
  for (int tries = 0;
       (setup.lasting_modules[0] = start_of_program(pid)) == 0 && tries < 20 && is_running(pid); ++tries)
    usleep(1000);
  return setup;
}

}  // namespace

bool is_running(uint32_t pid) {
  const std::string status = status_of(pid);
  const bool has_ended =
      status.find("\nState:\tZ") != std::string::npos || status.find("\nState:\tX") != std::string::npos;
  return !status.empty() && (!has_ended || status_number(status, "Threads") > 1);
}

absl::Status OutsideProcess::check(uint32_t pid) {
  const auto refuse = [&](const std::string& text) {
    return absl::InvalidArgumentError(absl::StrCat("process ", pid, text));
  };
  const std::string status = status_of(pid);
  if (status.empty())
    return absl::NotFoundError(
        absl::StrCat("there is no process ", pid, "; `pidof NAME` gives a program's id"));
  if (const uint64_t process = status_number(status, "Tgid"); process != pid)
    return absl::InvalidArgumentError(absl::StrCat(pid, " is a thread; attach to its process, ", process));
  if (!is_running(pid))
    return absl::NotFoundError(absl::StrCat("process ", pid, " has ended; start it again"));
  if (!open_of(pid, "maps")) {
    return refuse(status_number(status, "Uid") != geteuid() && geteuid() != 0
                      ? " is another user's; run nexus as that user, or with sudo"
                      : " may not be inspected, as after dropping root; use sudo, and in a container "
                        "--cap-add SYS_PTRACE");
  }
  const base::Descriptor program = open_of(pid, "exe");
  if (!program && errno == ENOENT) return refuse(" is a thread of the kernel; perf can profile that");
  if (Elf64_Ehdr elf{};
      read(program.get(), &elf, sizeof elf) == sizeof elf && elf.e_ident[EI_CLASS] != ELFCLASS64)
    return refuse(" is not a 64-bit program; perf can profile that");
  return absl::OkStatus();
}

OutsideProcess::OutsideProcess(uint32_t pid, uint32_t max_depth, KnownCode& code)
    : root_(open_of(pid, "root", O_PATH)),
      setup_(setup_for(pid, max_depth)),
      proc_(pid, pid),
      addresses_({setup_, proc_, nullptr}, {open_of(pid, "maps"), open_of(pid, "mem")}, code.binaries),
      finisher_(addresses_, code.facts),
      own_pid_(status_number(status_of(pid), "NSpid")),
      user_(status_number(status_of(pid), "Uid")) {}

PerfMap OutsideProcess::perf_map() const {
  return PerfMap(absl::StrCat(base::path_of_descriptor(root_.get()), "/tmp/perf-", own_pid_, ".map"), user_);
}

}  // namespace nexus::collector
